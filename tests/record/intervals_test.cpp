// Recording into members with many values, and what was recorded since the last look.
#include <runsheet/record/recorder.hpp>

#include "support/support.hpp"

#include <runsheet/format/json.hpp>
#include <runsheet/measure/recording_probe.hpp>
#include <runsheet/measure/timed_run.hpp>

#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

using namespace test;
using namespace std::chrono_literals;

namespace {

BOOST_DEFINE_ENUM_CLASS(Method, get, put)

struct Server {
    std::uint64_t requests;
    runsheet::distribution<std::chrono::milliseconds> latency;
    runsheet::gauge<int> connections;
};
BOOST_DESCRIBE_STRUCT(Server, (), (requests, latency, connections))

struct Places {
    std::array<std::uint64_t, 2> by_gpu;
    runsheet::enum_array<Method, std::chrono::nanoseconds> by_method;
    runsheet::labelled<std::chrono::nanoseconds> by_pass;
    runsheet::tally seen;

    [[nodiscard]] std::uint64_t all_gpus() const { return by_gpu[0] + by_gpu[1]; }
};
BOOST_DESCRIBE_STRUCT(Places, (), (by_gpu, by_method, by_pass, seen, all_gpus))

struct Reals {
    runsheet::distribution<double, 50> size;
    runsheet::counter<float> work;
};
BOOST_DESCRIBE_STRUCT(Reals, (), (size, work))

struct Few {
    runsheet::labelled<std::uint32_t, 2> sums;
};
BOOST_DESCRIBE_STRUCT(Few, (), (sums))

struct Pool {
    runsheet::gauge<int> used;
    int calls;

    [[nodiscard]] double free_share() const { return 1 - used.value / 100.0; }
};
BOOST_DESCRIBE_STRUCT(Pool, (), (used, calls, free_share))

} // namespace

TEST_CASE("an interval has its own percentiles, and no gauge that it did not see") {
    using server = runsheet::recorder<Server>;
    auto const serve = [](int count, std::chrono::milliseconds each) {
        for (int i = 0; i < count; ++i) {
            server::record<&Server::requests>(1);
            server::record<&Server::latency>(each);
        }
    };
    serve(20'000, 1ms);
    server::record<&Server::connections>(3);
    CHECK(json::parse(runsheet::to_json(server::since_last().value()))["connections"].text == "3");
    std::jthread{serve, 100, 50ms}.join();
    CHECK(
        runsheet::to_json(server::since_last().value()) ==
        R"({"requests":100,"latency_count":100,"latency_p50_s":0.05,"latency_p99_s":0.05,"latency_max_s":0.05,"connections":null})");
    CHECK(server::since_last().value().requests == 0);
    CHECK(server::total().value().requests == 20'100);
}

TEST_CASE("a recorded distribution equals one that observed the same values, whenever it is read") {
    using reals = runsheet::recorder<Reals>;
    std::mt19937 random{1};
    for (int interval = 0; interval < 30; ++interval) {
        runsheet::distribution<double, 50> expected;
        for (auto left = random() % 400; left != 0; --left) {
            double const value =
                random() % 5 == 0 ? std::nan("") : static_cast<double>(random() % 999) - 9;
            expected.observe(value);
            reals::record<&Reals::size>(value);
            if (random() % 100 == 0) static_cast<void>(reals::total());
        }
        auto const found = reals::since_last().value();
        CHECK(found.size == expected);
        CHECK(found.size.count() == expected.count());
        CHECK(found.size.sum() == expected.sum());
    }
}

TEST_CASE("intervals that are taken while a thread records hold each value once") {
    using reals = runsheet::recorder<Reals>;
    std::atomic<bool> done{false};
    std::jthread const recording{[&] {
        for (int value = 1; value <= 100'000; ++value) reals::record<&Reals::size>(value);
        done = true;
    }};
    runsheet::distribution<double, 50> all;
    for (bool was_done = false; !was_done;) {
        was_done = done;
        all += reals::since_last().value().size;
    }
    CHECK(all.count() == 100'000);
    CHECK(all.sum() == 100'000.0 * 100'001 / 2);
}

TEST_CASE("a float counter takes small amounts after a large one") {
    using reals = runsheet::recorder<Reals>;
    reals::record<&Reals::work>(0x1p24F);
    for (int i = 0; i < 1000; ++i) {
        reals::record<&Reals::work>(1);
        if (i < 100) static_cast<void>(reals::total());
    }
    CHECK(reals::since_last().value().work == 0x1p24F + 1000);
}

TEST_CASE("threads record by index, enumerator and label") {
    using places = runsheet::recorder<Places>;
    auto const work = [](std::size_t gpu) {
        for (int i = 0; i < 3000; ++i) {
            places::record<&Places::by_gpu>(gpu, gpu + 1);
            places::record<&Places::by_pass>("fold", 2ns);
            places::record<&Places::seen>(std::to_string(gpu) + '/' + std::to_string(i));
        }
        auto const by_method = places::timer<&Places::by_method>(Method::put);
        auto const by_pass = places::timer<&Places::by_pass>(std::string(40, 'x'));
        std::this_thread::sleep_for(1ms);
    };
    {
        std::jthread const first{work, 0}, second{work, 1};
    }
    auto const total = places::total().value();
    CHECK(total.by_gpu[1] == 6000);
    CHECK(json::parse(runsheet::to_json(total))["all_gpus"].text == "9000");
    CHECK(total.by_pass["fold"] == 12us);
    CHECK(total.by_pass[std::string(40, 'x')] >= 2ms);
    CHECK(total.by_method[Method::put] >= 2ms);
    CHECK(total.by_method[Method::get] == 0ms);
    CHECK(total.seen.size() == 1001);
    CHECK(total.seen["(other)"] == 5000);
    CHECK(error_of([] { places::record<&Places::by_gpu>(2, 1); }) == containing("index 2"));
}

TEST_CASE("a label that is kept has all its amounts, and a sum does not wrap") {
    using few = runsheet::recorder<Few>;
    for (char const* const label : {"z", "a", "b"}) few::record<&Few::sums>(label, 5);
    CHECK(runsheet::to_json(few::total().value()) == R"j({"sums":{"(other)":5,"a":5,"z":5}})j");
    for (char const* const label : {"c", "d", "z"}) few::record<&Few::sums>(label, 100);
    Few const total = few::total().value();
    CHECK(runsheet::to_json(runsheet::add(Few{}, total)) ==
          R"j({"sums":{"(other)":205,"a":5,"z":105}})j");

    Few large;
    large.sums["z"] = 3'000'000'000;
    CHECK(error_of([&] { (void)runsheet::add(large, large); }) == containing("cannot add sums"));
    for (int i = 0; i < 2; ++i) few::record<&Few::sums>("z", 3'000'000'000);
    CHECK(error_of([] { (void)few::total(); }) == containing("cannot add sums"));
}

TEST_CASE("a sum keeps no label of which one side may hold a part under (other)") {
    auto const counted = [](std::string_view labels) {
        Few row{};
        for (auto const& label : labels) row.sums.add({&label, 1}, 1);
        return row;
    };
    CHECK(runsheet::to_json(runsheet::add(counted("ab"), counted("acb"))) ==
          R"j({"sums":{"(other)":2,"a":2,"c":1}})j");
    CHECK(runsheet::to_json(runsheet::add(runsheet::add(counted("abc"), counted("acb")),
                                          counted("ab"))) == R"j({"sums":{"(other)":5,"a":3}})j");
    CHECK(runsheet::to_json(runsheet::add(counted("a"), counted("ab"))) ==
          R"({"sums":{"a":2,"b":1}})");

    Few large = counted("cde");
    large.sums["c"] = large.sums["d"] = 3'000'000'000;
    CHECK(error_of([&] { (void)runsheet::add(counted("abz"), large); }) ==
          containing("cannot add sums"));
}

TEST_CASE("nothing is derived from a gauge that was never set") {
    using pool = runsheet::recorder<Pool>;
    std::ranges::for_each(std::array{1, 2}, pool::record<&Pool::calls>);
    auto const unset = pool::since_last().value();
    CHECK(runsheet::to_json(unset) == R"({"used":null,"calls":3,"free_share":null})");
    pool::record<&Pool::used>(25);
    CHECK(runsheet::to_json(runsheet::add(unset, pool::since_last().value())) ==
          R"({"used":25,"calls":3,"free_share":0.75})");
}

TEST_CASE("a run that left a gauge unset does not hide the other's value") {
    runsheet::recording_probe<Pool> probe;
    auto const set =
        runsheet::timed_run([] { runsheet::recorder<Pool>::record<&Pool::used>(25); }, probe);
    auto const unset = runsheet::timed_run([] {}, probe);
    auto const used = [](auto const& row) {
        return json::parse(runsheet::to_json(row))["used"].text;
    };
    CHECK(used(unset) == "null");
    CHECK(used(runsheet::add(set, unset)) == "25");
    CHECK(used(runsheet::add(unset, set)) == "25");
    CHECK(used(runsheet::subtract(set, unset)) == "25");
    CHECK(used(runsheet::subtract(unset, set)) == "null");
}

namespace {

struct Site {
    std::optional<Server> server;
};
BOOST_DESCRIBE_STRUCT(Site, (), (server))

} // namespace

TEST_CASE("a gauge that nothing set is null within an optional schema too") {
    using site = runsheet::recorder<Site, &Site::server>;
    site::record<&Server::requests>(1);
    auto const unset = site::since_last().value();
    CHECK(json::parse(runsheet::to_json(unset))["server_requests"].text == "1");
    CHECK(json::parse(runsheet::to_json(unset))["server_connections"].is_null());

    site::record<&Server::connections>(7);
    auto const both = runsheet::add(site::since_last().value(), unset);
    CHECK(json::parse(runsheet::to_json(both))["server_connections"].text == "7");
}
