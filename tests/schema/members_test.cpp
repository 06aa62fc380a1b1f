// The public field table, and members that give several keys or are worked out.
#include <runsheet/runsheet.hpp>

#include "support/support.hpp"

#include <runsheet/read.hpp>

#include <atomic>
#include <boost/hana/filter.hpp>
#include <boost/hana/length.hpp>
#include <boost/hana/transform.hpp>

using namespace test;
using namespace std::chrono_literals;
namespace hana = boost::hana;

namespace {

struct Cache {
    runsheet::with_help<"Lookups that found it.", std::uint64_t> hits;
    std::uint64_t misses;
    std::chrono::microseconds wait;

    [[nodiscard]] std::optional<runsheet::higher_is_better<double>> hit_rate() const {
        if (hits + misses == 0) return std::nullopt;
        return static_cast<double>(hits) / static_cast<double>(hits + misses);
    }
    [[nodiscard]] std::chrono::microseconds twice() const { return 2 * wait; }
    [[nodiscard]] std::vector<int> no_metric() const { return {static_cast<int>(misses)}; }
    [[nodiscard]] double scaled(double by) const { return by * static_cast<double>(misses); }
    int reset() { return static_cast<int>(misses = 0); }
};
BOOST_DESCRIBE_STRUCT(Cache, (), (hits, misses, wait, hit_rate, twice, no_metric, scaled, reset))

BOOST_DEFINE_ENUM_CLASS(Stage, parse, lower)

struct Many {
    std::array<runsheet::bytes, 2> used;
    runsheet::enum_array<Stage, std::chrono::milliseconds> spent;
    runsheet::labelled<std::chrono::milliseconds, 2> pass;
};
BOOST_DESCRIBE_STRUCT(Many, (), (used, spent, pass))

struct Shared {
    std::atomic<std::uint64_t> calls;
    runsheet::gauge<std::atomic<int>> depth;
};
BOOST_DESCRIBE_STRUCT(Shared, (), (calls, depth))

struct Named {
    std::string_view name;
};
BOOST_DESCRIBE_STRUCT(Named, (), (name))

struct Tail {
    runsheet::distribution<std::chrono::milliseconds, 50, 99.9> wait;
};
BOOST_DESCRIBE_STRUCT(Tail, (), (wait))

struct Kernel {
    runsheet::rate<double> flop;
    runsheet::rate<runsheet::bytes> moved;
    runsheet::exactly<1, std::uint64_t> launches;
    runsheet::at_most<5ms, runsheet::gauge<std::chrono::milliseconds>> queued;
};
BOOST_DESCRIBE_STRUCT(Kernel, (), (flop, moved, launches, queued))

struct Nulls {
    std::optional<double> level;
    std::optional<runsheet::counter<double>> sum;
    std::optional<int> count;
};
BOOST_DESCRIBE_STRUCT(Nulls, (), (level, sum, count))

} // namespace

TEST_CASE("the field table is a Hana sequence") {
    auto const counters = hana::filter(runsheet::fields<Cache>, [](auto field) {
        return hana::bool_c < decltype(field)::kind == runsheet::kind::counter > ;
    });
    auto const names = hana::transform(counters, [](auto field) { return std::string{field.key}; });
    CHECK(hana::unpack(names, [](auto... all) { return strings{all...}; }) ==
          strings{"hits", "misses", "wait_s"});
}

TEST_CASE("a field says what its key means") {
    strings said;
    runsheet::for_each_field(Cache{3, 1, 5us}, [&](auto field, auto const& value) {
        std::string& line = said.emplace_back(field.key);
        line.append("|").append(field.unit).append("|").append(field.help);
        line.append(field.better == runsheet::direction::higher ? "|up|" : "|down|");
        runsheet::append_json_value(line, value);
    });
    CHECK(said == strings{"hits||Lookups that found it.|down|3", "misses|||down|1",
                          "wait_s|s||down|0.000005", "hit_rate|||up|0.75",
                          "twice_s|s||down|0.00001"});
}

TEST_CASE("a derived metric follows the totals, and is null without a value") {
    CHECK(runsheet::to_csv(runsheet::add(Cache{3, 1, {}}, Cache{0, 4, {}})) == "3,5,0,0.375,0");
    CHECK(runsheet::to_csv(Cache{}) == "0,0,0,,0");
    CHECK(runsheet::to_text(Cache{0, 0, 1500us}) ==
          "hits=0, misses=0, wait=1.50 ms, hit_rate=-, twice=3.00 ms");
    CHECK(
        runsheet::from_json<Cache>(R"({"hits":1,"misses":1,"wait_s":0,"hit_rate":9})").hit_rate() ==
        0.5);
    CHECK(runsheet::timed_run([](Cache&) {}).info.missing.contains("hit_rate"));
}

TEST_CASE("arrays and labelled values give a value for each place") {
    Many row{};
    row.used[1] += 512;
    row.spent[Stage::lower] += 2ms;
    row.pass["inline"] += 1ms;
    row.pass.add("a \"b\"", 2ms);
    row.pass["third"] += 3ms;
    row.pass["fourth"] += 4ms;
    std::string const text = runsheet::to_json(runsheet::add(row, row));
    CHECK(text ==
          R"~({"used_0_bytes":0,"used_1_bytes":1024,"spent_parse_s":0,"spent_lower_s":0.004,)~"
          R"~("pass_s":{"(other)":0.014,"a \"b\"":0.004,"inline":0.002}})~");
    auto const again = runsheet::from_json<Many>(text);
    CHECK(runsheet::to_json(again) == text);
    CHECK(runsheet::to_json(runsheet::subtract(again, row)) == runsheet::to_json(row));
    CHECK_THROWS_AS(row.spent[static_cast<Stage>(7)],
                    std::out_of_range); // NOLINT(*EnumCastOutOfRange)
}

TEST_CASE("a tally keeps a thousand labels, and counts the rest together") {
    runsheet::tally seen;
    for (int i = 0; i < 1'000'000; ++i) seen.add(std::to_string(i));
    CHECK(seen.size() == 1001);
    CHECK(seen["(other)"] == 999'000);
}

TEST_CASE("labels that are written alike are one label") {
    runsheet::labelled<int, 1> seen;
    seen["caf\xE9"] += 1;
    seen.add("caf\xE8", 2);
    std::string text;
    runsheet::append_json_value(text, seen);
    CHECK(text == "{\"caf\uFFFD\":3}");
    CHECK(std::as_const(seen)["caf\xE9"] == 3);
}

TEST_CASE("atomics and string views are members") {
    Shared row{};
    row.calls += 2;
    row.depth = 5;
    CHECK(runsheet::to_json(runsheet::add(row, row)) == R"({"calls":4,"depth":5})");
    CHECK(runsheet::from_json<Shared>(runsheet::to_json(row)).calls.load() == 2);
    CHECK(runsheet::timed_run([](Shared& m) { m.calls += 3; }).calls.load() == 3);
    CHECK(runsheet::to_json(Named{"a\n"}) == R"({"name":"a\n"})");
}

TEST_CASE("a distribution gives the percentiles that it names, its sum and its mean") {
    Tail row{};
    for (int i = 0; i < 998; ++i) row.wait.observe(1ms);
    row.wait.observe(50ms);
    row.wait.observe(952ms);
    std::string const text = runsheet::to_json(row);
    CHECK(
        text ==
        R"({"wait_count":1000,"wait_p50_s":0.001,"wait_p99_9_s":0.05,"wait_max_s":0.952,"wait_sum_s":2,"wait_mean_s":2e-3})");
    CHECK(runsheet::to_json(runsheet::from_json<Tail>(text)) == text);
    CHECK(runsheet::add(row, row).wait.sum() == 4s);
    CHECK(runsheet::to_csv(Tail{}) == "0,,,,0,");
}

TEST_CASE("a timed run gives each rate, and warns of a breach") {
    auto const run = runsheet::timed_run([](Kernel& m) {
        m.flop += 1e6;
        m.moved += 100;
        m.launches += 2;
        m.queued = 5ms;
    });
    auto const row = json::parse(runsheet::to_json(run));
    CHECK(row["flop_per_s"].number() == doctest::Approx(1e6 / row["total_time_s"].number()));
    CHECK(row["moved_bytes_per_s"].number() == doctest::Approx(100 / row["total_time_s"].number()));
    CHECK(run.info.warnings == strings{"launches is 2 for each iteration, and must be exactly 1"});
    CHECK(runsheet::timed_run([](Kernel& m) { ++m.launches; }).info.warnings.empty());
    CHECK(runsheet::csv_header<Kernel>() == "flop,moved_bytes,launches,queued_s");
}

TEST_CASE("null plus a value is that value, whichever comes first") {
    Nulls const some{3.5, 3.5, 3};
    for (auto const& sum : {runsheet::add(some, Nulls{}), runsheet::add(Nulls{}, some),
                            runsheet::subtract(some, Nulls{})})
        CHECK(runsheet::to_csv(sum) == "3.5,3.5,3");
}
