// Work with known answers, on a real GPU.
#include <runsheet/cuda.hpp>

#include "workloads.cuh"

#define DOCTEST_CONFIG_IMPLEMENT
#include "../support/verdicts.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

namespace {

std::vector<Workload> workloads;
std::optional<runsheet::range_probe> ranges; // Made before the first NVTX call.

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

template <class Schema, class Body>
Schema count(Body const& body) {
    runsheet::gpu_counters_probe<Schema> counters;
    auto result = runsheet::timed_run(body, counters, runsheet::cold_l2_probe{});
    while (counters.again())
        result = runsheet::timed_run(body, counters, runsheet::cold_l2_probe{});
    if (!result.info.missing.empty()) FAIL(result.info.missing.begin()->second);
    return result.template as<Schema>();
}

/// The first run loads the kernels, which would otherwise serialise the launches.
std::function<void()> const& warmed(std::string const& name) {
    auto const& work = std::find_if(workloads.begin(), workloads.end(), [&](auto const& each) {
                           return each.name == name;
                       })->run;
    runsheet::timed_run(work);
    return work;
}

runsheet::CudaProfile profile(std::string const& name) {
    auto const result = runsheet::timed_run(warmed(name), runsheet::cuda_probe{});
    if (!result.info.missing.empty()) FAIL(result.info.missing.begin()->second);
    CHECK(result.cuda_incomplete == false);
    return result.as<runsheet::CudaProfile>();
}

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
    auto const launch = [] { std::thread{[] { spin<<<1, 1>>>(20'000'000); }}.join(); };
    CHECK(runsheet::timed_run(launch).total_time >= std::chrono::milliseconds{20});
    std::thread{[&] {
        CHECK(runsheet::timed_run(launch).total_time >= std::chrono::milliseconds{20});
    }}.join();
}

TEST_CASE("graph, built before CUPTI attached") { check_spins(profile("graph"), 15, 50); }

TEST_CASE("empty") {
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

TEST_CASE("overlap") {
    auto const p = profile("overlap");
    check_spins(p, 2, 1000);
    CHECK(microseconds(p.cuda_busy_time) < 1800);
}

TEST_CASE("gaps") {
    auto const p = profile("gaps");
    check_spins(p, 3, 200);
    CHECK(microseconds(p.cuda_span_time) > 3900);
}

TEST_CASE("copies") {
    auto const p = profile("copies");
    CHECK(p.cuda_kernels.value() == 0);
    CHECK(p.cuda_copy_h2d.value().count == 16 << 20);
    CHECK(p.cuda_copy_d2d.value().count == 64 << 20);
    CHECK(p.cuda_copy_d2h.value().count == 4 << 20);
    CHECK(p.cuda_memset.value().count == 8 << 20);
    CHECK(microseconds(p.total_cuda_time) > 0);
}

TEST_CASE("threads") { check_spins(profile("threads"), 100, 20); }
TEST_CASE("names") { CHECK(profile("names").cuda_kernels.value() == 5); }
TEST_CASE("allocations") { check_spins(profile("allocations"), 0, 0); }
TEST_CASE("ranges") { check_spins(profile("ranges"), 5, 100); }

TEST_CASE("a wall time taken after CUPTI attached is marked") {
    profile("empty");
    CHECK(runsheet::timed_run([] { nothing<<<1, 1>>>(); }).info.after_cupti);
}

TEST_CASE("kernels of known length are within 1 us or 1%") {
    for (double const length : {2, 10, 100, 1000}) {
        CAPTURE(length);
        std::vector<double> times;
        runsheet::kernel_probe kernels;
        for (int i = 0; i < 21; ++i) {
            runsheet::timed_run([&] { spin<<<1, 1>>>(static_cast<std::uint64_t>(length * 1000)); },
                                kernels);
            times.push_back(microseconds(kernels.rows().at(0).total_time));
        }
        std::sort(times.begin(), times.end());
        CHECK(std::abs(times[10] - length) <= std::max(1.0, length / 100));
    }
}

TEST_CASE("a million launches are one row, with none lost") {
    runsheet::kernel_probe kernels;
    auto const result = runsheet::timed_run(
        [] {
            for (int i = 0; i < 1'000'000; ++i) nothing<<<1, 1>>>();
        },
        runsheet::cuda_probe{}, kernels);
    CHECK(result.cuda_incomplete == false);
    REQUIRE(kernels.rows().size() == 1);
    CHECK(kernels.rows()[0].name == "nothing()");
    CHECK(kernels.rows()[0].calls == 1'000'000);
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
    auto const result = runsheet::timed_run(warmed("ranges"), runsheet::cuda_probe{}, *ranges);
    REQUIRE(ranges->rows().size() == 3);
    CHECK(ranges->rows()[0].kernels == 5);
    CHECK(ranges->rows()[1].own_kernels == 2);
    CHECK(ranges->rows()[2].own_kernels == 3);
    CHECK(microseconds(result.cuda_in_ranges_time) == microseconds(result.total_cuda_time));
}

TEST_CASE("peak memory") {
    auto const result = runsheet::timed_run(warmed("allocations"), runsheet::gpu_memory_probe{});
    CHECK(result.cuda_peak_memory.largest.value().count == 48 << 20);
    CHECK(result.cuda_allocations.value() == 3);
    CHECK(result.cuda_held.value().count == 0);
}

TEST_CASE("a timeline has the ranges and launches") {
    std::string const path = "gpu_test.trace.json";
    runsheet::timed_run(warmed("ranges"), runsheet::timeline_probe{path});
    std::string const text = runsheet::detail::read_file(path);
    std::remove(path.c_str());
    for (char const* const name :
         {"\"backward\"", "\"cudaLaunchKernel\"", "\"spin(unsigned long)\""})
        CHECK_MESSAGE(text.find(name) != std::string::npos, name);
}

TEST_CASE("a cold L2 adds nothing to GPU time, and NVML reads the clocks") {
    auto const result =
        runsheet::timed_run(warmed("serial"), runsheet::cuda_probe{}, runsheet::cold_l2_probe{},
                            runsheet::gpu_conditions_probe{});
    if (!result.info.missing.empty()) FAIL(result.info.missing.begin()->second);
    check_spins(result.as<runsheet::CudaProfile>(), 10, 100);
    CHECK(result.cuda_memset.value().count == 0);
    CHECK(result.gpu_sm_clock_mhz.value().value > 100);
}

TEST_CASE("counters see 1 GiB read and every multiply, before and after a traced pass") {
    constexpr int size = 1 << 28;
    float* data = nullptr;
    CUDA_OK(cudaMalloc(&data, sizeof(float) * size));
    auto const body = [&] { scale<float, 3><<<size / 256, 256>>>(data, size); };
    runsheet::timed_run(body);
    for (int i = 0; i < 2; ++i) {
        auto const traffic = count<Traffic>(body);
        CHECK(std::abs(static_cast<double>(traffic.read.value()) / (1 << 30) - 1) <= 0.01);
        CHECK(traffic.multiplies.value() == 268'435'456);
        CHECK(runsheet::timed_run(body, runsheet::cuda_probe{}).cuda_kernels.value() == 1);
    }
    CHECK(count<runsheet::GpuCounters>(body).gpu_dram_throughput_percent.value().value > 20);
    CHECK_THROWS_AS(runsheet::gpu_counters_probe<Mistyped>{}.check(), std::invalid_argument);
    CUDA_OK(cudaFree(data));
}

int main(int argc, char** argv) {
    int devices = 0;
    if (cudaError_t const error = cudaGetDeviceCount(&devices);
        error != cudaSuccess || devices == 0) {
        std::printf("skipped: the GPU tests need a GPU (%s)\n", cudaGetErrorName(error));
        return 77;
    }
    ranges.emplace();
    workloads = known_workloads();
    return doctest::Context{argc, argv}.run();
}
