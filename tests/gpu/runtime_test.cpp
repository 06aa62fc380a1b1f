// Work with known answers, on a GPU. The cases share one process, and run in this order.
#include <runsheet/cuda.hpp>

#include "support/support.hpp"
#include "verdicts.hpp"
#include "workloads.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <thread>

namespace {

/// Made before the first NVTX call.
runsheet::range_probe& ranges() {
    static runsheet::range_probe probe;
    return probe;
}

struct Traffic {
    runsheet::cupti_metric<"dram__bytes_read.sum", std::uint64_t> read;
    runsheet::cupti_metric<"smsp__sass_thread_inst_executed_op_fmul_pred_on.sum", std::uint64_t>
        multiplies;
};
BOOST_DESCRIBE_STRUCT(Traffic, (), (read, multiplies))

struct Mistyped {
    runsheet::cupti_metric<"dram__bytes_raed.sum"> read;
};
BOOST_DESCRIBE_STRUCT(Mistyped, (), (read))

template <class Schema>
auto counted() {
    runsheet::gpu_counters_probe<Schema> counters;
    auto const once = [&] {
        return runsheet::timed_run(gpu::scale_gibibyte, counters, runsheet::cold_l2_probe{});
    };
    auto result = once();
    while (counters.again()) result = once();
    return result;
}

/// The first run loads the kernels, which would otherwise serialise the launches.
std::function<void()> const& warmed(std::string const& name) {
    ranges();
    auto const& work = gpu::workloads().at(name);
    runsheet::timed_run(work);
    return work;
}

runsheet::CudaProfile traced(std::function<void()> const& work) {
    auto const result = runsheet::timed_run(work, runsheet::cuda_probe{});
    if (!result.info.missing.empty()) FAIL(result.info.missing.begin()->second);
    CHECK(result.cuda_incomplete == false);
    return result.as<runsheet::CudaProfile>();
}

runsheet::CudaProfile profile(std::string const& name) { return traced(warmed(name)); }

double microseconds(runsheet::CudaProfile::time time) {
    return static_cast<double>(time.value().count()) / 1e3;
}

/// A spin kernel overshoots by up to a tick of the GPU's timer, about 1 µs, and its own launch.
void check_spins(runsheet::CudaProfile const& p, int count, double each) {
    CHECK(p.cuda_kernels.value() == count);
    CHECK(microseconds(p.total_cuda_time) >= count * (each - 1));
    CHECK(microseconds(p.total_cuda_time) <= count * (each * 1.01 + 3));
    CHECK(p.cuda_busy_time <= p.total_cuda_time);
    CHECK(p.cuda_busy_time <= p.cuda_span_time);
}

} // namespace

// These two come first, before CUPTI has attached.
TEST_CASE("wall time waits for the GPU, also from a thread that has no context") {
    auto const launch = [] { std::thread{[] { gpu::spin(20'000'000); }}.join(); };
    CHECK(runsheet::timed_run(launch).total_time >= std::chrono::milliseconds{20});
    std::thread{[&] {
        CHECK(runsheet::timed_run(launch).total_time >= std::chrono::milliseconds{20});
    }}.join();
}

TEST_CASE("graph, built before CUPTI attached") {
    for (char const* const later : {"loop", "loop_within"}) gpu::workloads().at(later)();
    check_spins(profile("graph"), 15, 50);
}

TEST_CASE("a while node has a record for each iteration, or the sample is incomplete") {
    std::string seen;
    for (auto const& [name, kernels] :
         {std::pair{"loop", gpu::loop_rounds}, {"loop_within", gpu::loop_rounds + 2}}) {
        auto const result = runsheet::timed_run(warmed(name), runsheet::cuda_probe{});
        seen += (seen.empty() ? "" : ", ") + std::to_string(result.cuda_kernels.value()) + " of " +
                std::to_string(kernels);
        CHECK(result.cuda_incomplete.value() ==
              std::cmp_not_equal(result.cuda_kernels.value(), kernels));
    }
    test::remark(seen + " kernels were traced");
}

TEST_CASE("graphs with copy nodes, built between windows") {
    for (int i = 0; i < 3; ++i) {
        auto const launch = gpu::make_graph(5, 50'000, true);
        runsheet::timed_run(launch);
        auto const p = traced(launch);
        CHECK(p.cuda_kernels.value() == 5);
        CHECK(p.cuda_copy_h2d.value().count == 1 << 20);
        CHECK(p.cuda_memset.value().count == 2 << 20);
    }
}

TEST_CASE("windows with 15 s of idling between them") {
    for (int i = 0; i < 2; ++i) {
        auto const& work = warmed("serial");
        std::this_thread::sleep_for(std::chrono::milliseconds{gpu::brief ? 15 : 15'000});
        check_spins(traced(work), 10, 100);
    }
}

TEST_CASE("no work") {
    auto const p = profile("empty");
    check_spins(p, 0, 0);
    CHECK(microseconds(p.cuda_span_time) == 0);
}

TEST_CASE("serial, and the hundredth window as the first") {
    for (int i = 0; i < 100; ++i) {
        auto const p = profile("serial");
        check_spins(p, 10, 100);
        CHECK(microseconds(p.cuda_busy_time) > 0.99 * microseconds(p.total_cuda_time));
    }
}

TEST_CASE("two streams overlap") {
    double least = 1e9; // The thread may be preempted between its two launches.
    for (int i = 0; i < 10; ++i) {
        auto const p = profile("overlap");
        check_spins(p, 2, 1000);
        least = std::min(least, microseconds(p.cuda_busy_time));
    }
    CHECK(least < 1800);
}

TEST_CASE("a dependent kernel overlaps the one ahead of it on its stream") {
    if (!gpu::has_dependent_launch()) return test::skip("it needs compute capability 9.0");
    double least = 1e9;
    for (int i = 0; i < 10; ++i) {
        auto const p = profile("dependent");
        CHECK(p.cuda_kernels.value() == 2);
        CHECK(microseconds(p.total_cuda_time) >= 1998);
        least = std::min(least, microseconds(p.cuda_busy_time));
    }
    CHECK(least < 1800);
}

TEST_CASE("gaps count in the span alone") {
    auto const p = profile("gaps");
    check_spins(p, 3, 200);
    CHECK(microseconds(p.cuda_span_time) > 3900);
}

TEST_CASE("copies by direction") {
    auto const p = profile("copies");
    CHECK(p.cuda_kernels.value() == 0);
    CHECK(p.cuda_copy_h2d.value().count == 16 << 20);
    CHECK(p.cuda_copy_d2d.value().count == 64 << 20);
    CHECK(p.cuda_copy_d2h.value().count == 4 << 20);
    CHECK(p.cuda_memset.value().count == 8 << 20);
    CHECK(microseconds(p.total_cuda_time) > 0);
}

TEST_CASE("threads that have ended, window after window") {
    for (int i = 0; i < 10; ++i) check_spins(profile("threads"), 100, 20);
}

TEST_CASE("allocations and ranges add no GPU time") {
    check_spins(profile("allocations"), 0, 0);
    check_spins(profile("ranges"), 5, 100);
}

TEST_CASE("kernels of known length are within 1 us or 1%") {
    for (double const length : {2, 10, 100, 1000}) {
        CAPTURE(length);
        std::vector<double> times;
        runsheet::kernel_probe kernels;
        for (int i = 0; i < 21; ++i) {
            runsheet::timed_run([&] { gpu::spin(static_cast<std::uint64_t>(length * 1000)); },
                                kernels);
            times.push_back(microseconds(kernels.rows().at(0).total_time));
        }
        std::sort(times.begin(), times.end());
        CHECK(std::abs(times[10] - length) <= std::max(1.0, length / 100));
    }
}

TEST_CASE("a million launches are one row, with none lost") {
    runsheet::kernel_probe kernels;
    int const count = gpu::brief ? 50'000 : 1'000'000;
    auto const result =
        runsheet::timed_run([&] { gpu::launch_empty(count); }, runsheet::cuda_probe{}, kernels);
    CHECK(result.cuda_incomplete == false);
    REQUIRE(kernels.rows().size() == 1);
    CHECK(kernels.rows()[0].name == "nothing()");
    CHECK(kernels.rows()[0].calls == count);
}

TEST_CASE("kernels by name") {
    runsheet::kernel_probe kernels;
    runsheet::timed_run(warmed("names"), kernels);
    std::map<std::string, std::uint64_t> calls;
    for (auto const& row : kernels.rows()) calls[row.name] = row.calls * row.grid_x;
    CHECK(calls.size() == 2);
    CHECK(calls["void scale<float, 2>(float*, int)"] == 3 * 4096);
    CHECK(calls["void scale<double, 3>(double*, int)"] == 2 * 2048);
}

TEST_CASE("kernels by range") {
    auto const result = runsheet::timed_run(warmed("ranges"), runsheet::cuda_probe{}, ranges());
    REQUIRE(ranges().rows().size() == 3);
    CHECK(ranges().rows()[0].kernels == 5);
    CHECK(ranges().rows()[1].own_kernels == 2);
    CHECK(ranges().rows()[2].own_kernels == 3);
    CHECK(microseconds(result.cuda_in_ranges_time) == microseconds(result.total_cuda_time));
}

TEST_CASE("ranges in an NVTX domain, and ranges that do not nest") {
    runsheet::timed_run(warmed("domains"), ranges());
    std::map<std::string, std::uint64_t> kernels;
    for (auto const& row : ranges().rows()) kernels[row.path] = row.kernels;
    CHECK(kernels["library:call"] == 2);
    CHECK(kernels["late"] == 1);
    CHECK(kernels.at("early") == 0);
}

TEST_CASE("peak memory, from cudaMalloc and from cudaMallocAsync") {
    for (std::string const& name : test::strings{"allocations", "pool_allocations"}) {
        CAPTURE(name);
        auto const result = runsheet::timed_run(warmed(name), runsheet::gpu_memory_probe{});
        CHECK(result.cuda_peak_memory.largest.value().count == 48 << 20);
        CHECK(result.cuda_allocations.value() == 3);
        CHECK(result.cuda_held.value().count == 0);
    }
}

TEST_CASE("a timeline has the ranges and launches") {
    test::scratch const folder;
    std::string const path = folder / "trace.json";
    runsheet::timed_run(warmed("ranges"), runsheet::timeline_probe{path});
    std::string const text = runsheet::detail::read_file(path);
    for (char const* const name : {"\"backward\"", "LaunchKernel\"", "\"spin(unsigned long)\""})
        CHECK_MESSAGE(text.find(name) != std::string::npos, name);
}

TEST_CASE("a cold L2 adds nothing to GPU time, and NVML reads the clocks") {
    auto const result =
        runsheet::timed_run(warmed("serial"), runsheet::cuda_probe{}, runsheet::cold_l2_probe{},
                            runsheet::gpu_conditions_probe{});
    check_spins(result.as<runsheet::CudaProfile>(), 10, 100);
    CHECK(result.cuda_memset.value().count == 0);
    if (!result.gpu_throttled) return test::skip(result.info.missing.at("gpu_throttled"));
    CHECK(result.gpu_sm_clock_mhz.value().value > 100);
}

TEST_CASE("counters see 1 GiB read and every multiply, before and after a traced pass") {
    runsheet::timed_run(gpu::scale_gibibyte);
    for (int i = 0; i < 2; ++i) {
        auto const traffic = counted<Traffic>();
        if (!traffic.info.missing.empty()) {
            auto const& why = traffic.info.missing.begin()->second;
            REQUIRE_MESSAGE(test::machine_lacks_counters(why), why);
            return test::skip(why);
        }
        CHECK(std::abs(static_cast<double>(traffic.read.value()) / (1 << 30) - 1) <= 0.01);
        CHECK(traffic.multiplies.value() == 268'435'456);
        CHECK(traced(gpu::scale_gibibyte).cuda_kernels.value() == 1);
    }
    CHECK(counted<runsheet::GpuCounters>().gpu_dram_throughput_percent.value().value > 20);
    CHECK_THROWS_AS(runsheet::gpu_counters_probe<Mistyped>{}.check(), std::invalid_argument);
}

TEST_CASE("a launch that is refused throws, and the next run is sound") {
    CHECK(test::error_of([] { runsheet::timed_run(gpu::launch_badly); }) ==
          test::containing("CUDA error"));
    CHECK(profile("serial").cuda_kernels.value() == 10);
}
