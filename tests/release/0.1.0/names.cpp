// The names of runsheet.hpp, read.hpp and cuda.hpp, but for the harness's, which bench.cpp uses.
#include <runsheet/cuda.hpp>
#include <runsheet/read.hpp>
#include <runsheet/runsheet.hpp>

#include "support/support.hpp"

#include <set>

using namespace std::chrono_literals;
using runsheet::bytes;
using std::chrono::nanoseconds;

struct Joules {
    double value;
};

template <>
struct runsheet::unit<Joules> {
    static constexpr std::string_view suffix = "_joules";
    static double to_number(Joules energy) { return energy.value; }
    static Joules from_number(double value) { return {value}; }
};

struct Inner {
    std::uint64_t calls;
    int unlisted;
};
BOOST_DESCRIBE_STRUCT(Inner, (), (calls))
template <>
inline constexpr bool runsheet::partly_described<Inner> = true;

struct Row {
    bytes input;
    nanoseconds wait;
    Joules energy;
    runsheet::counter<double> flops;
    runsheet::gauge<int> depth;
    runsheet::higher_is_better<double> rate;
    runsheet::named<"class", std::string> kind;
    runsheet::prefixed<"net", Inner> link;
    runsheet::peak<int> queue;
    runsheet::tally reasons;
    runsheet::distribution<int> size;
};
BOOST_DESCRIBE_STRUCT(Row, (),
                      (input, wait, energy, flops, depth, rate, kind, link, queue, reasons, size))

struct Library {
    std::uint64_t plans;
    nanoseconds plan_time;
    runsheet::CacheTimings cache;
};
BOOST_DESCRIBE_STRUCT(Library, (), (plans, plan_time, cache))

struct Noted {
    std::optional<int> noted;
    std::optional<int> absent;
};
BOOST_DESCRIBE_STRUCT(Noted, (), (noted, absent))

struct OwnCounters {
    runsheet::cupti_metric<"l1tex__t_bytes.sum", bytes> l1;
    runsheet::cupti_metric<"lts__t_sector_hit_rate.pct"> hit_rate;
};
BOOST_DESCRIBE_STRUCT(OwnCounters, (), (l1, hit_rate))

TEST_CASE("schemas, arithmetic and formats") {
    static_assert(runsheet::schema<Row> && runsheet::keys<Row>.front() == "input_bytes");
    Row row{};
    row.input += bytes{2} + bytes{3};
    row.wait = 1500us;
    row.energy = {2.5};
    row.flops += 0.5;
    row.depth = 4;
    row.rate = 0.25;
    row.kind = "=sum";
    ++row.link.calls;
    row.queue.observe(7);
    row.reasons.add("a");
    row.reasons.add("b", 2);
    row.size.observe(3);
    CHECK(row.input.count == 5);
    CHECK(row.depth.value == 4);
    CHECK(row.queue.largest == 7);
    CHECK(row.reasons["b"] == 2);
    CHECK(row.reasons.size() == 2);
    CHECK(row.reasons.begin()->first == "a");
    CHECK(row.size.count() == 1);
    CHECK((row.size.p50() == 3 && row.size.p99() == 3 && row.size.max() == 3));

    std::string const json =
        R"({"input_bytes":5,"wait_s":0.0015,"energy_joules":2.5,"flops":0.5,"depth":4,"rate":0.25,)"
        R"("class":"=sum","net_calls":1,"queue":7,"reasons":{"a":1,"b":2},"size_count":1,)"
        R"("size_p50":3,"size_p99":3,"size_max":3})";
    CHECK(runsheet::to_json(row) == json);
    CHECK(runsheet::to_json(runsheet::from_json<Row>(json)) == json);
    CHECK(runsheet::csv_header<Inner>() == "calls");
    CHECK(runsheet::to_csv(row) ==
          R"(5,0.0015,2.5,0.5,4,0.25,"'=sum",1,7,"{""a"":1,""b"":2}",1,3,3,3)");
    std::string text;
    runsheet::append_json(text, Inner{8, 0});
    runsheet::append_csv(text, Inner{9, 0});
    CHECK(text == R"({"calls":8}9)");

    Row const twice = runsheet::add(row, row);
    CHECK((twice.flops == 1.0 && twice.depth == 4));
    CHECK(runsheet::subtract(twice, row).wait == 1500us);
    runsheet::per_iteration_value const first = runsheet::per_iteration(twice, 4).front();
    CHECK(first.key == "per_iter_input_bytes");
    CHECK(first.value == 2.5);
}

TEST_CASE("timed runs and a probe of one's own") {
    struct noting_probe {
        void prepare() {}
        void start() {}
        void stop() {}
        static Noted collect(runsheet::sample_info& info) {
            CHECK((info.iterations == 1 && info.sample == 0 && info.first_call));
            info.warn("a warning");
            info.explain_nulls(Noted{1, {}}, "a reason");
            return {1, {}};
        }
    };
    static_assert(runsheet::probe<noting_probe>);
    using enum runsheet::pass;
    CHECK(std::set{untraced, traced, counters, timeline, gpu_counters}.size() == 5);
    auto const result = runsheet::timed_run(
        [](Row& m) {
            runsheet::scoped_timer const timer{m.wait};
            runsheet::do_not_optimize(m.link.calls += 2);
        },
        noting_probe{}, runsheet::resource_probe{}, runsheet::cpu_counters_probe{});
    CHECK(result.link.calls == 2);
    CHECK(result.wait <= result.as<runsheet::WallTime>().total_time);
    CHECK(result.total_cpu_time == result.as<runsheet::CpuTime>().total_cpu_time);
    CHECK(result.peak_resident.largest > bytes{0});
    CHECK(result.info.missing.at("absent") == "a reason");
    CHECK(result.info.warnings.back() == "a warning");
    CHECK_FALSE(result.info.after_cupti);
    CHECK(result.cpu_cycles.has_value() != result.info.missing.contains("cpu_cycles"));
}

TEST_CASE("recording, caches and events") {
    using library = runsheet::recorder<Library>;
    runsheet::recorder<Library, &Library::cache> cache;
    auto const result = runsheet::timed_run(
        [&] {
            auto const timer = library::timer<&Library::plan_time>();
            library::record<&Library::plans>(3);
            runsheet::timed_get(cache, [] { return std::optional<std::string>{"four"}; });
            runsheet::timed_put(cache, bytes{6}, [] {});
        },
        runsheet::recording_probe<Library>{});
    CHECK((result.plans == 3 && result.cache.get == bytes{4} && result.cache.put == bytes{6}));
    CHECK(library::total().value().cache.hits == 1U);

    test::scratch const folder;
    CHECK_FALSE(runsheet::events_on());
    runsheet::event_log const log{folder.path()};
    runsheet::event_scope const scope{"0/0"};
    runsheet::log_event<"fusions">(
        runsheet::FusionEvent{.pass = "mine", .graph = runsheet::artifact([] { return "x"; })});
    CHECK(log.lost() == 0);
    auto const row = test::read_rows(folder / "fusions.jsonl").at(0);
    CHECK(row["scope"].text == "0/0");
    CHECK(test::read(folder / row["graph"].text) == "x");
}

TEST_CASE("the GPU's probes give a value or a reason") {
    auto const explained = [](auto const& result) {
        auto const values = test::json::parse(runsheet::to_json(result));
        for (auto const& key : values.keys)
            CHECK_MESSAGE(values[key].is_null() == result.info.missing.contains(key), key);
    };
    test::scratch const folder;
    runsheet::kernel_probe kernels;
    runsheet::range_probe ranges;
    runsheet::gpu_counters_probe<OwnCounters> counters;
    explained(runsheet::timed_run([] {}, runsheet::cuda_probe{}, kernels, ranges,
                                  runsheet::gpu_memory_probe{}, runsheet::gpu_conditions_probe{},
                                  runsheet::cold_l2_probe{}));
    explained(runsheet::timed_run([] {}, runsheet::timeline_probe{folder / "t.json"}));
    explained(runsheet::timed_run([] {}, runsheet::gpu_counters_probe<>{}));
    explained(runsheet::timed_run([] {}, counters));
    CHECK_FALSE(counters.again());
    std::vector<runsheet::KernelEvent> const& by_kernel = kernels.rows();
    std::vector<runsheet::RangeEvent> const& by_range = ranges.rows();
    CHECK((by_kernel.empty() && by_range.empty()));

    runsheet::measurement<runsheet::WallTime> const plain{};
    CHECK(runsheet::to_json(plain) == R"({"total_time_s":0,"per_iter_time_s":0})");
}

TEST_CASE("the built-in schemas keep their keys") {
    std::set<std::string> today;
#define ADD(Schema)                                                                                \
    for (auto const key : runsheet::keys<runsheet::Schema>)                                        \
    today.insert(#Schema " " + std::string{key})
    ADD(WallTime);
    ADD(CpuTime);
    ADD(ResourceUsage);
    ADD(CpuCounters);
    ADD(CacheTimings);
    ADD(CudaProfile);
    ADD(KernelProfile);
    ADD(KernelEvent);
    ADD(RangeProfile);
    ADD(RangeEvent);
    ADD(GpuMemory);
    ADD(GpuCounters);
    ADD(GpuConditions);
    ADD(ColdL2);
    ADD(GpuTimeline);
    ADD(DynamoCounters);
    ADD(DynamoProfile);
    ADD(CompileTotals);
    ADD(CompileEvent);
    ADD(FusionEvent);
    auto const promised = test::lines_of(test::read(RELEASE "/keys.txt"));
    CHECK(promised.size() > 150);
    for (auto const& each : promised) CHECK_MESSAGE(today.contains(each), each);
}
