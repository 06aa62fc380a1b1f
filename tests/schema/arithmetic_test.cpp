#include <runsheet/schema/arithmetic.hpp>

#include "support/everything.hpp"
#include "support/support.hpp"

#include <runsheet/schema/per_iteration.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

using namespace test;
using namespace std::chrono_literals;

static_assert(runsheet::add(Base{1s}, Base{2s}).wall_time == 3s);

TEST_CASE("counters add, gauges take the later write, and peaks the larger") {
    Everything a;
    a.count = 2, a.wall_time = 1ms, a.input = {10}, a.work = 0.5, a.ratio = 1, a.label = "a",
    a.threads = 8;
    a.best.observe(-3);
    a.reasons.add("x");
    Everything b;
    b.count = 5, b.wall_time = 2ms, b.input = {20}, b.work = 0.25, b.ratio = 2, b.label = "b",
    b.threads = 4;
    b.best.observe(-7);
    b.reasons.add("x", 2);
    b.reasons.add("y");

    auto const sum = runsheet::add(a, b);
    CHECK(sum.count == 7);
    CHECK(sum.wall_time == 3ms);
    CHECK(sum.input == runsheet::bytes{30});
    CHECK(sum.work == 0.75);
    CHECK(sum.ratio == 2);
    CHECK(sum.label == "b");
    CHECK(sum.threads == 4);
    CHECK(sum.best.largest == -3);
    CHECK(sum.reasons["x"] == 3);

    auto const gained = runsheet::subtract(sum, a);
    CHECK(gained.count == 5);
    CHECK(gained.wall_time == 2ms);
    CHECK(gained.work == 0.25);
    CHECK(gained.threads == 4);
    CHECK(gained.best.largest == -3);
    CHECK(gained.reasons == b.reasons);
    CHECK(runsheet::subtract(sum, sum).reasons.size() == 0);
}

TEST_CASE("null plus x is x, whatever an optional schema's initializers say") {
    Everything const none;
    Everything some;
    some.maybe = 4us;
    some.extra = Inner{std::nullopt, 3};
    for (auto const& sum :
         {runsheet::add(none, some), runsheet::add(some, none), runsheet::subtract(some, none)}) {
        CHECK(sum.maybe == 4us);
        CHECK(sum.extra == Inner{std::nullopt, 3});
    }
    CHECK_FALSE(runsheet::add(none, none).maybe);
    CHECK_FALSE(runsheet::add(none, none).extra);
    CHECK_FALSE(runsheet::add(none, none).best.largest);
}

TEST_CASE("an integer never wraps around") {
    CHECK(error_of([] { (void)runsheet::add(One<std::uint8_t>{200}, {100}); }) ==
          containing("cannot add x"));
    CHECK(error_of([] { (void)runsheet::subtract(One<runsheet::bytes>{{1}}, {{2}}); }) ==
          containing("cannot subtract x_bytes"));
    CHECK(runsheet::subtract(One<int>{1}, {2}).x == -1);
    One<runsheet::tally> earlier{};
    earlier.x.add("gone");
    CHECK(error_of([&] { (void)runsheet::subtract({}, earlier); }) ==
          containing("cannot subtract x"));
}

struct Totals {
    std::chrono::milliseconds total_wait;
    int tokens;
    std::optional<int> absent;
    double ratio;
};
BOOST_DESCRIBE_STRUCT(Totals, (), (total_wait, tokens, absent, ratio))

TEST_CASE("only counters divide per iteration, as doubles") {
    auto const each = runsheet::per_iteration(Totals{1000ms, 6, {}, 0.5}, 4);
    REQUIRE(each.size() == 3);
    CHECK(each[0].key == "per_iter_wait_s");
    CHECK(each[0].value == 0.25);
    CHECK(each[1].key == "per_iter_tokens");
    CHECK(each[1].value == 1.5);
    CHECK_FALSE(each[2].value);
    CHECK_THROWS_AS((void)runsheet::per_iteration(Totals{}, 0), std::invalid_argument);
}

TEST_CASE("an empty distribution has a count and nothing else") {
    runsheet::distribution<double> none;
    none.observe(std::nan(""));
    CHECK(none.count() == 0);
    CHECK_FALSE((none.p50() || none.p99() || none.max()));
}

TEST_CASE_TEMPLATE("percentiles are within 1% and merging loses nothing", T, std::uint64_t,
                   double) {
    std::mt19937_64 random{20261225};
    for (int trial = 0; trial < 200; ++trial) {
        std::uniform_real_distribution<double> exponent{std::is_integral_v<T> ? 0 : -60.0,
                                                        1 + trial * 0.3};
        std::vector<T> values(1 + random() % 500);
        One<runsheet::distribution<T>> all{}, even{}, odd{};
        for (std::size_t i = 0; i < values.size(); ++i) {
            values[i] = static_cast<T>(std::exp2(exponent(random)));
            all.x.observe(values[i]);
            (i % 2 == 0 ? even : odd).x.observe(values[i]);
        }
        std::ranges::sort(values);
        auto const error = [&](std::optional<T> got, std::size_t percent) {
            auto const exact =
                static_cast<double>(values[(values.size() * percent + 99) / 100 - 1]);
            return std::abs(static_cast<double>(got.value()) - exact) / exact;
        };
        CHECK(error(all.x.p50(), 50) < 0.01);
        CHECK(error(all.x.p99(), 99) < 0.01);
        CHECK(all.x.max() == values.back());
        CHECK(all.x.count() == values.size());
        CHECK((runsheet::add(even, odd).x == all.x));
    }
}

TEST_CASE("a distribution is exact at its edges, or null") {
    runsheet::distribution<std::uint64_t> ends;
    ends.observe(0);
    ends.observe(std::numeric_limits<std::uint64_t>::max());
    CHECK(ends.p50() == 0);
    CHECK(ends.p99() == std::numeric_limits<std::uint64_t>::max());

    runsheet::distribution<int> negative;
    for (int const value : {-5, -4, 3}) negative.observe(value);
    CHECK_FALSE(negative.p50());
    CHECK(negative.p99() == 3);
}

TEST_CASE("a wrapped number is added to like a plain one") {
    runsheet::higher_is_better<std::uint64_t> hits;
    runsheet::counter<double> work;
    hits += 2;
    ++hits;
    work += 1;
    work += hits;
    CHECK(work == 4);
}
