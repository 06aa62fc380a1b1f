// What a program pays in its own hot paths. An iteration is 16 operations, so that the loop's own
// cost hides no difference.
#include "described_record.hpp"

#include <runsheet/runsheet.hpp>

#include <atomic>
#include <benchmark/benchmark.h>
#include <prometheus/counter.h>
#include <spdlog/sinks/null_sink.h>
#include <spdlog/spdlog.h>
#include <thread>

namespace {

struct Fusion {
    std::uint64_t nodes;
    double gain;
};
BOOST_DESCRIBE_STRUCT(Fusion, (), (nodes, gain))

template <std::invocable Operation>
[[gnu::always_inline]] inline void sixteen_times(Operation const& operation) {
#pragma GCC unroll 16
    for (int i = 0; i < 16; ++i) {
        operation();
        asm volatile("" : : : "memory");
    }
}

/// With two threads, the other one adds to the same counter all the while.
template <std::invocable Add, std::invocable Total>
void count(runsheet::state& state, Add add, Total total) {
    std::uint64_t mine = 0;
    std::uint64_t theirs = 0;
    {
        std::jthread other;
        if (state.axis<int>("threads") == 2) {
            other = std::jthread{[&theirs, add](std::stop_token const& stop) {
                std::uint64_t rounds = 0;
                for (; !stop.stop_requested(); ++rounds) sixteen_times(add);
                theirs = rounds;
            }};
        }
        state.before_each_sample([&](std::uint64_t iterations) { mine += iterations; });
        state.measure([add] { sixteen_times(add); });
    }
    if (static_cast<std::uint64_t>(total()) != 16 * (mine + theirs))
        throw std::logic_error{"the counter lost additions"};
}

void add_counters(runsheet::suite& suite) {
    suite
        .add("counter/runsheet",
             [](runsheet::state& state) {
                 using stats = runsheet::recorder<Step>;
                 count(
                     state, [] { stats::record<&Step::hits>(1); },
                     [] { return stats::total().value_or(Step{}).hits; });
             })
        .axis("threads", {1, 2});
    suite
        .add("counter/atomic",
             [](runsheet::state& state) {
                 alignas(128) static std::atomic<std::uint64_t> hits;
                 count(
                     state, [] { hits.fetch_add(1, std::memory_order_relaxed); },
                     [] { return hits.load(); });
             })
        .axis("threads", {1, 2});
    suite
        .add("counter/prometheus",
             [](runsheet::state& state) {
                 alignas(128) static prometheus::Counter hits;
                 count(state, [] { hits.Increment(); }, [] { return hits.Value(); });
             })
        .axis("threads", {1, 2});
    // A reference to one thread's counter, which no other thread may use.
    suite
        .add("counter/google",
             [](runsheet::state& state) {
                 benchmark::UserCounters counters;
                 auto& hits = counters["hits"];
                 count(state, [&hits] { hits.value += 1; }, [&] { return hits.value; });
             })
        .axis("threads", {1});
}

void add_timers(runsheet::suite& suite) {
    suite.add("timer/runsheet", [](runsheet::state& state) {
        state.measure(
            [](Step& m) { sixteen_times([&] { runsheet::scoped_timer const timer{m.trace}; }); });
    });
    suite.add("timer/clock", [](runsheet::state& state) {
        state.measure([] {
            sixteen_times([] {
                runsheet::do_not_optimize(std::chrono::steady_clock::now());
                runsheet::do_not_optimize(std::chrono::steady_clock::now());
            });
        });
    });
}

void add_events(runsheet::suite& suite) {
    suite.add("event_off/runsheet", [](runsheet::state& state) {
        // The harness has the log on.
        state.before_each_sample([](std::uint64_t) { runsheet::detail::events().redirect({}); });
        std::uint64_t nodes = 3;
        state.measure(
            [&] { sixteen_times([&] { runsheet::log_event<"fusions">(Fusion{nodes, 1.5}); }); });
    });
    suite.add("event_off/spdlog", [](runsheet::state& state) {
        spdlog::logger log{"fusions", std::make_shared<spdlog::sinks::null_sink_mt>()};
        std::uint64_t nodes = 3;
        state.measure([&] { sixteen_times([&] { log.debug("nodes={} gain={}", nodes, 1.5); }); });
    });
}

runsheet::registration const recording{[](runsheet::suite& suite) {
    add_counters(suite);
    add_timers(suite);
    add_events(suite);
    suite.add("empty_loop", [](runsheet::state& state) { state.measure([] {}); });
}};

} // namespace
