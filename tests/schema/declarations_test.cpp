// Structs that cannot be retyped: declarations from outside, maps and C arrays.
#include <runsheet/schema/declarations.hpp>

#include "support/support.hpp"

#include <runsheet/prometheus.hpp>
#include <runsheet/read.hpp>
#include <runsheet/runsheet.hpp>

#include <map>
#include <thread>
#include <unordered_map>

using namespace test;
using namespace std::chrono_literals;

namespace {

struct Pool {
    std::uint64_t hits;
    std::size_t queue_len;
    double work;
    int coldest;
    std::unordered_map<std::string, int> by_op;
    std::uint8_t bins[2];

    [[nodiscard]] std::uint64_t twice() const { return 2 * hits; }
};
BOOST_DESCRIBE_STRUCT(Pool, (), (hits, queue_len, work, coldest, by_op, bins, twice))

struct Outer {
    Pool pool;
};
BOOST_DESCRIBE_STRUCT(Outer, (), (pool))

struct Visits {
    std::chrono::nanoseconds visit_time;
    std::map<std::string, std::chrono::nanoseconds> pass_time;
    runsheet::distribution<std::chrono::nanoseconds> latency;
    runsheet::labelled<float> weight;
};
BOOST_DESCRIBE_STRUCT(Visits, (), (visit_time, pass_time, latency, weight))

} // namespace

template <>
struct runsheet::declarations<Pool> {
    using members =
        declare<with_help<"Lookups that found it.", higher_is_better<member<&Pool::hits>>>,
                at_most<8, named<"waiting", gauge<member<&Pool::queue_len>>>>,
                counter<member<&Pool::work>>, peak<member<&Pool::coldest>>,
                higher_is_better<member<&Pool::twice>>>;
};

namespace {

template <std::size_t Position>
using field = boost::mp11::mp_at_c<runsheet::detail::field_list<Outer>, Position>;

static_assert(field<0>::better == runsheet::direction::higher &&
              field<0>::help == "Lookups that found it.");
static_assert(field<1>::key == "pool_waiting" && field<1>::kind == runsheet::kind::gauge);
static_assert(field<2>::kind == runsheet::kind::counter && field<3>::kind == runsheet::kind::peak);
static_assert(field<7>::key == "pool_twice" && field<7>::better == runsheet::direction::higher);

using visits = runsheet::recorder<Visits>;

void visit(Visits& m, int depth) { // NOLINT(misc-no-recursion)
    runsheet::scoped_timer const whole{m.visit_time};
    runsheet::scoped_timer const pass{m.pass_time[depth % 2 == 0 ? "even" : "odd"]};
    runsheet::scoped_timer const each{m.latency};
    auto const recorded = visits::timer<&Visits::visit_time>();
    auto const by_label = visits::timer<&Visits::pass_time>(depth % 2 == 0 ? "even" : "odd");
    depth == 0 ? std::this_thread::sleep_for(2ms) : visit(m, depth - 1);
}

} // namespace

TEST_CASE("a declared struct is written, read and added as a wrapped one is") {
    Pool const one{1, 5, 0.5, -3, {{"mul", 1}, {"add", 2}}, {1, 2}};
    Pool const sum = runsheet::add(one, Pool{1, 4, 0.5, -7, {{"add", 1}}, {1, 1}});
    std::string const text = runsheet::to_json(sum);
    CHECK(
        text ==
        R"({"hits":2,"waiting":4,"work":1,"coldest":-3,"by_op":{"add":3,"mul":1},"bins_0":2,"bins_1":3,"twice":4})");
    CHECK(runsheet::from_json<Pool>(text).by_op == sum.by_op);
    CHECK(runsheet::subtract(sum, one).by_op == decltype(sum.by_op){{"add", 1}});
    CHECK(runsheet::to_prometheus(sum) == containing(R"({label="add"} 3)"));
    auto const timed = runsheet::timed_run([] { return Pool{1, 9, 0, 0, {}, {}}; });
    CHECK(timed.hits == 1);
    CHECK(timed.info.warnings == strings{"waiting is 9, and must be at most 8"});
}

TEST_CASE("declarations hold for a recorder, whose total has no value for what nothing set") {
    using pool = runsheet::recorder<Pool>;
    auto const before = json::parse(runsheet::to_json(pool::total().value()));
    CHECK((before["waiting"].is_null() && before["coldest"].is_null()));
    auto assigned = pool::total().value();
    assigned.queue_len = 3;
    CHECK(json::parse(runsheet::to_json(assigned))["waiting"].text == "3");
    for (int const i : {1, 2}) {
        pool::record<&Pool::queue_len>(static_cast<std::size_t>(i));
        pool::record<&Pool::work>(1.5);
        pool::record<&Pool::coldest>(-i);
        pool::record<&Pool::by_op>("add", i);
        pool::record<&Pool::bins>(1, 1);
    }
    CHECK(
        runsheet::to_json(pool::total().value()) ==
        R"({"hits":0,"waiting":2,"work":3,"coldest":-1,"by_op":{"add":3},"bins_0":0,"bins_1":2,"twice":0})");
    CHECK(runsheet::subtract(pool::total().value(), Pool{0, 0, 1, 0, {}, {}}).work == 2);
}

TEST_CASE("a timer inside another on the same sum adds nothing") {
    auto const timed = runsheet::timed_run([](Visits& m) { visit(m, 9); });
    for (Visits const& row : {timed.as<Visits>(), Visits{visits::total().value()}}) {
        for (auto const time : {row.visit_time, row.pass_time.at("even"), row.pass_time.at("odd")})
            CHECK((time >= 2ms && time <= timed.total_time));
    }
    CHECK(timed.latency.count() == 10);
}

TEST_CASE("timers that overlap without nesting, or end on another thread, each add their time") {
    std::chrono::nanoseconds sum{};
    std::optional<runsheet::scoped_timer<std::chrono::nanoseconds>> first, second;
    first.emplace(sum), second.emplace(sum);
    std::this_thread::sleep_for(2ms);
    first.reset(), second.reset();
    CHECK(sum >= 4ms);
    first.emplace(sum = {});
    std::this_thread::sleep_for(2ms);
    std::thread{[&] { first.reset(); }}.join();
    second.emplace(sum);
    std::this_thread::sleep_for(2ms);
    second.reset();
    CHECK(sum >= 4ms);
}

TEST_CASE("a float's sum under a label does not stall") {
    visits::record<&Visits::weight>("a", 0x1p24F);
    for (int i = 0; i < 1000; ++i) visits::record<&Visits::weight>("a", 1);
    CHECK(visits::total().value().weight["a"] == 0x1p24F + 1000);
}
