#include <runsheet/cuda.hpp>

#include "clean_machine.hpp"
#include "stand_in/streams.hpp"

#include <random>

using namespace test;
using namespace stand_in;
using namespace std::chrono_literals;
using runsheet::bytes;

namespace {

using records = std::vector<record>;

records operator+(records all, records const& more) {
    all.insert(all.end(), more.begin(), more.end());
    return all;
}

template <class... Probes>
auto watch(records const& work, Probes&&... probes) {
    return runsheet::timed_run([&] { play(work, 5ms); }, probes...);
}

strings summary_of(runsheet::range_probe const& probe) {
    strings lines;
    for (auto const& row : probe.rows())
        lines.push_back(row.path + ' ' + std::to_string(row.inclusive_time.count()) + ' ' +
                        std::to_string(row.own_time.count()));
    return lines;
}

struct Multiplies {
    runsheet::cupti_metric<"a__b.sum", std::uint64_t> multiplies;
    runsheet::cupti_metric<"gpu__time.sum", std::chrono::nanoseconds> active;
    runsheet::cupti_metric<"a__too_large_a_number_for_eight_bits.sum", std::int8_t> narrow;
};
BOOST_DESCRIBE_STRUCT(Multiplies, (), (multiplies, active, narrow))

struct Mistyped {
    runsheet::cupti_metric<"a__b.sum"> known;
    runsheet::cupti_metric<"dram_bytes"> unknown;
};
BOOST_DESCRIBE_STRUCT(Mistyped, (), (known, unknown))

} // namespace

TEST_CASE_FIXTURE(clean_machine,
                  "many launches make one row for each kernel, and probes share a window") {
    records work;
    for (int i = 0; i < 100; ++i)
        work = work + launch(1, i, 10 + i, "_Z4spinm") + launch(1, i, 7, "f");
    runsheet::kernel_probe kernels;
    auto const result = runsheet::timed_run(
        [&] {
            for (int i = 0; i < 200; ++i) play(work, 1ms);
        },
        runsheet::cuda_probe{}, kernels);
    CHECK(std::ranges::count(m.calls, "cuptiActivityRegisterCallbacks") == 1);
    CHECK(result.cuda_kernels == 40'000U);
    CHECK(result.cuda_top_kernel == "spin(unsigned long)");
    REQUIRE(kernels.rows().size() == 2);
    auto const& spin = kernels.rows()[0];
    CHECK(spin.calls == 20'000);
    CHECK(spin.total_time == 200 * 5950ns);
    CHECK(spin.min_time == 10ns);
    CHECK(spin.max_time == 109ns);
    CHECK(kernels.rows()[1].name == "f");
}

TEST_CASE_FIXTURE(clean_machine, "a kernel with no times is counted, has none, and marks its row") {
    runsheet::kernel_probe kernels;
    auto const result = watch({untimed_kernel()}, kernels);
    CHECK(kernels.rows().at(0).calls == 1);
    CHECK_FALSE(kernels.rows().at(0).total_time);
    CHECK(kernels.rows().at(0).incomplete);
    CHECK(result.info.missing.at("cuda_top_kernel") == containing("no usable timestamps"));
}

TEST_CASE_FIXTURE(clean_machine,
                  "nested ranges each include a kernel once, and their own span is not work") {
    runsheet::range_probe ranges;
    auto const result =
        watch(records{marker(1, 1, 1, "a"), marker(1, 2, 2, "b"), marker(1, 3, 3, "c")} +
                  launch(1, 4, 4'000'000) +
                  records{marker(1, 6, 3), marker(1, 7, 2), marker(1, 10'000'000, 1)},
              runsheet::cuda_probe{}, ranges);
    CHECK(result.total_cuda_time == 4ms);
    CHECK(result.cuda_in_ranges_time == 4ms);
    CHECK(summary_of(ranges) == strings{"a 4000000 0", "a/b 4000000 0", "a/b/c 4000000 4000000"});
}

TEST_CASE_FIXTURE(clean_machine,
                  "work goes to the launching thread's ranges, in any order of delivery") {
    records work = records{marker(1, 10, 1, "step"), marker(2, 11, 2, "loader"), marker(1, 30, 1),
                           marker(1, 40, 3, "step"), marker(2, 60, 2),           kernel(0, 16)} +
                   launch(1, 5, 1) + launch(1, 20, 2) + launch(2, 21, 4) + launch(1, 50, 8);
    runsheet::range_probe ranges;
    std::mt19937 random{1};
    for (int i = 0; i < 10; ++i) {
        std::ranges::shuffle(work, random);
        auto const result = watch(work, ranges);
        CHECK(summary_of(ranges) == strings{"step 10 10", "loader 4 4"});
        CHECK(ranges.rows().at(0).calls == 2);
        CHECK(result.cuda_outside_ranges_time == 1ns);
        CHECK(result.cuda_unattributed_time == 16ns);
    }
}

TEST_CASE_FIXTURE(clean_machine,
                  "memory counts what the run allocated on the device, in the order of time") {
    auto const result =
        watch({memory(true, 2, 30, 4), memory(false, 9, 999, 1), memory(true, 1, 100, 2),
               memory(false, 1, 100, 3), memory(true, 5, 777, 2, 2)},
              runsheet::gpu_memory_probe{});
    CHECK(result.cuda_peak_memory.largest == bytes{100});
    CHECK(result.cuda_allocations == 2U);
    CHECK(result.cuda_held == bytes{30});
}

TEST_CASE_FIXTURE(clean_machine,
                  "with records lost, ranges and memory are null, since they are no lower bounds") {
    runsheet::range_probe ranges;
    auto const result = runsheet::timed_run(
        [&] {
            play(records{marker(1, 1, 1, "a"), memory(true, 1, 8, 1)} + launch(1, 2, 5), 1ms);
            m.dropped = 1;
        },
        ranges, runsheet::gpu_memory_probe{});
    CHECK(ranges.rows().empty());
    CHECK(result.info.missing.at("cuda_in_ranges_time_s") == containing("dropped"));
    CHECK(result.info.missing.at("cuda_peak_memory_bytes") == containing("dropped"));
}

TEST_CASE_FIXTURE(clean_machine,
                  "with no range or no usable time, range times are null and not 0") {
    runsheet::range_probe ranges;
    CHECK(watch(launch(1, 2, 5), ranges).info.missing.at("cuda_in_ranges_time_s") ==
          containing("no NVTX range"));
    CHECK(watch({marker(1, 1, 1, "a"), untimed_kernel()}, ranges)
              .info.missing.at("cuda_in_ranges_time_s") == containing("no usable"));
}

TEST_CASE_FIXTURE(clean_machine,
                  "counters take several runs, fill a user's struct, and follow a traced run") {
    records const work(10, kernel(0, 5));
    watch(work, runsheet::cuda_probe{});
    runsheet::gpu_counters_probe<Multiplies> counters;
    auto result = watch(work, counters);
    CHECK(result.info.missing.at("multiplies") == containing("more runs"));
    int runs = 1;
    for (; counters.again(); ++runs) result = watch(work, counters);
    CHECK(runs == 3);
    CHECK(result.multiplies == 80U);
    CHECK(result.active == 130ns);
    CHECK(result.info.missing.at("narrow") == containing("can hold"));

    CHECK(watch(work, runsheet::cuda_probe{}, counters).info.missing.at("multiplies") ==
          containing("read 0"));
    CHECK(watch(work, counters, runsheet::cuda_probe{}).info.missing.at("multiplies") ==
          containing("read 0"));
}

TEST_CASE_FIXTURE(clean_machine,
                  "an unknown metric is named before any run, and no permission gives the remedy") {
    CHECK(error_of([] { runsheet::gpu_counters_probe<Mistyped>{}.check(); }) ==
          containing("dram_bytes"));
    play({kernel(0, 5)}, 1us);
    for (char const* const call :
         {"cuptiProfilerInitialize", "cuptiRangeProfilerEnable", "cuptiRangeProfilerStart"}) {
        m.errors = {{call, 35}};
        runsheet::gpu_counters_probe counters;
        counters.check();
        auto const result = watch({kernel(0, 5)}, counters);
        CHECK_FALSE(counters.again());
        CHECK_FALSE(result.gpu_dram_read);
        CHECK(result.info.missing.at("gpu_l2_hit_percent") ==
              containing("NVreg_RestrictProfilingToAdminUsers=0"));
    }
}

TEST_CASE_FIXTURE(clean_machine,
                  "the L2 flush is outside the window, and one that fails is an error") {
    play({kernel(0, 5)}, 1us);
    auto const result = watch({kernel(0, 5)}, runsheet::cold_l2_probe{}, runsheet::cuda_probe{});
    CHECK(result.l2_flushed == bytes{50U << 20U});
    CHECK(result.total_cuda_time == 5ns);
    m.errors["cuMemsetD8_v2"] = 2;
    CHECK(error_of([] { watch({}, runsheet::cold_l2_probe{}); }) ==
          containing("flush the L2 cache"));
}

TEST_CASE_FIXTURE(clean_machine, "the L2 flush resets persisting lines, and allocates once") {
    play({kernel(0, 5)}, 1us);
    m.allocations.clear();
    for (int i = 0; i < 3; ++i) {
        m.persisting_lines = true;
        runsheet::timed_run([&] { CHECK_FALSE(m.persisting_lines); }, runsheet::cold_l2_probe{});
    }
    CHECK(std::ranges::count(m.calls, "cuMemAlloc_v2") == 1);

    m.errors["cuCtxResetPersistingL2Cache"] = 801; // A GPU that has no such lines.
    CHECK(watch({}, runsheet::cold_l2_probe{}).l2_flushed == bytes{50U << 20U});
}

TEST_CASE_FIXTURE(clean_machine, "after a device reset, the L2 flush spares its old address") {
    play({kernel(0, 5)}, 1us);
    watch({}, runsheet::cold_l2_probe{});
    m.allocations.clear();
    auto& theirs = m.allocations.at(allocate(50U << 20U)).words = {7};
    watch({}, runsheet::cold_l2_probe{});
    CHECK(theirs.size() == 1);
}

TEST_CASE_FIXTURE(clean_machine, "a built-in counter has the chip's own name, or is null alone") {
    auto const counted = [&](int chip) {
        m.chip = chip;
        runsheet::gpu_counters_probe counters;
        counters.check();
        auto result = watch({kernel(0, 5)}, counters);
        while (counters.again()) result = watch({kernel(0, 5)}, counters);
        // The stand-in reads the length of a metric's name.
        CHECK(result.gpu_l2_hit_percent.value().value ==
              std::string{"lts__t_sector_hit_rate.pct"}.size());
        return result;
    };
    CHECK(counted(1).gpu_dram_write.value().count ==
          std::string{"dram__bytes_op_write.sum"}.size());
    auto const lacking = counted(2);
    CHECK(lacking.info.missing.size() == 3);
    CHECK(lacking.info.missing.at("gpu_dram_read_bytes") == containing("GB10B"));
}

TEST_CASE_FIXTURE(clean_machine, "throttling marks a run, and being idle does not") {
    runsheet::gpu_conditions_probe conditions;
    CHECK(watch({kernel(0, 5)}, conditions).gpu_throttled == false);
    auto const hot = runsheet::timed_run([&] { m.clock_reasons = 0x20; }, conditions);
    CHECK(hot.gpu_throttled == true);
    CHECK(hot.gpu_sm_clock_mhz == 900U);
    CHECK(hot.info.warnings.back() == containing("throttled"));
}

TEST_CASE_FIXTURE(clean_machine, "one reading of two shows throttling, but not its absence") {
    play({kernel(0, 5)}, 1us);
    auto const failing_at_the_end = [&] {
        m.errors.clear();
        return runsheet::timed_run([&] { m.errors["nvmlClockReasons"] = 3; },
                                   runsheet::gpu_conditions_probe{});
    };
    auto const unknown = failing_at_the_end();
    CHECK_FALSE(unknown.gpu_throttled.has_value());
    CHECK_FALSE(unknown.gpu_sm_clock_mhz.has_value());
    CHECK(unknown.info.missing.at("gpu_throttled") == containing("NVML cannot read"));
    m.clock_reasons = 0x20;
    CHECK(failing_at_the_end().gpu_throttled == true);
}

TEST_CASE_FIXTURE(clean_machine, "the L2 flush reaches a GPU that has only a context of its own") {
    play({kernel(0, 5)}, 1us);
    REQUIRE_FALSE(m.devices[1].active);
    auto const& driver = *runsheet::detail::loaded_driver();
    void* own = &m.devices[1];
    driver.push_context(own);
    auto const result = watch({}, runsheet::cold_l2_probe{});
    driver.pop_context(&own);
    CHECK(result.l2_flushed == bytes{100U << 20U});
}

TEST_CASE_FIXTURE(clean_machine, "a timeline has ranges, launches, and a lane for each stream") {
    scratch const folder;
    runsheet::timeline_probe timeline{folder / "t.json"};
    auto const events_of = [&](std::string const& name) {
        auto const work = load_recording(RECORDINGS "/cupti-13.0/" + name);
        CHECK(runsheet::timed_run([&] { play(work); }, timeline).trace_file == folder / "t.json");
        std::map<std::string, std::vector<json>> by_name;
        auto const file = json::parse(read(folder / "t.json"));
        for (auto const& each : file["traceEvents"].items)
            by_name[each["ph"].text + ' ' + each["name"].text].push_back(each);
        return by_name;
    };
    auto ranges = events_of("ranges.jsonl");
    CHECK(ranges["X cudaLaunchKernel"].size() == 5);
    CHECK(ranges["s launch"].at(4)["id"].text == ranges["f launch"].at(4)["id"].text);
    CHECK(ranges["X spin(unsigned long)"].at(0)["dur"].number() == 100.51);
    CHECK(ranges["X forward"].at(0)["dur"].number() == 225.813);
    CHECK(ranges["X step"].at(0)["tid"].text == ranges["X cudaLaunchKernel"].at(0)["tid"].text);

    std::set<std::string> lanes;
    auto threads = events_of("threads.jsonl");
    for (auto const& each : threads["X spin(unsigned long)"]) lanes.insert(each["tid"].text);
    CHECK(lanes.size() == 4);

    write(folder / "file", "");
    CHECK(watch({kernel(0, 5)}, runsheet::timeline_probe{folder / "file/t.json"})
              .info.missing.at("trace_file") == containing("cannot write"));
}

TEST_CASE_FIXTURE(clean_machine, "a timeline names inner calls, and no two slices cut each other") {
    scratch const folder;
    records work{call(1, 5, 1, inner_launch_call)};
    std::mt19937 random{3};
    for (std::uint32_t id = 1; id <= 40; ++id) {
        auto const start = static_cast<std::int64_t>(10 + random() % 100) * 1000;
        auto const length = static_cast<std::int64_t>(1 + random() % 40) * 1000;
        work =
            work + records{marker(1, start, id, "range"), marker(1 + id % 2, start + length, id)};
    }
    std::ranges::shuffle(work, random);
    watch(work, runsheet::timeline_probe{folder / "t.json"});

    std::multiset<std::string> names;
    std::multimap<std::string, std::pair<long, long>> slices;
    auto const file = json::parse(read(folder / "t.json"));
    for (auto const& each : file["traceEvents"].items) {
        if (each["ph"].text != "X") continue;
        names.insert(each["name"].text);
        long const start = std::lround(each["ts"].number() * 1000);
        slices.emplace(each["tid"].text,
                       std::pair{start, start + std::lround(each["dur"].number() * 1000)});
    }
    CHECK(names.count("range") == 40);
    CHECK(names.count("__cudaLaunchKernel") == 1);
    int cuts = 0;
    for (auto const& [lane, one] : slices) {
        for (auto const& [other_lane, other] : slices)
            cuts += lane == other_lane && one.first < other.first && other.first < one.second &&
                    one.second < other.second;
    }
    CHECK(cuts == 0);
}
