// What a program pays in its own hot paths. An iteration is 16 operations, so that the loop's own
// cost hides no difference.
#include "described_record.hpp"

#include <runsheet/runsheet.hpp>

#include <atomic>
#include <benchmark/benchmark.h>
#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <sched.h>
#include <spdlog/sinks/null_sink.h>
#include <spdlog/spdlog.h>
#include <thread>

namespace {

struct Fusion {
    std::uint64_t nodes;
    double gain;
};
BOOST_DESCRIBE_STRUCT(Fusion, (), (nodes, gain))

struct Three {
    std::uint64_t nodes;
    unsigned tokens;
    double flop;
};
BOOST_DESCRIBE_STRUCT(Three, (), (nodes, tokens, flop))

struct Queue {
    double depth;
    runsheet::distribution<std::uint64_t> size;
};
BOOST_DESCRIBE_STRUCT(Queue, (), (depth, size))
using queue = runsheet::recorder<Queue>;

template <std::invocable Operation>
[[gnu::always_inline]] inline void sixteen_times(Operation const& operation) {
#pragma GCC unroll 16
    for (int i = 0; i < 16; ++i) {
        operation();
        asm volatile("" : : : "memory");
    }
}

/// Keeps the calling thread on the n-th CPU that the process may use.
void pin(cpu_set_t const& allowed, int n) {
    cpu_set_t one{};
    for (std::size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
        if (CPU_ISSET(cpu, &allowed) && n-- == 0) CPU_SET(cpu, &one);
    }
    sched_setaffinity(0, sizeof one, &one);
}

/// A second thread is `idle`, or `busy` with a variable of its own, or `sharing` the counter. Two
/// CPUs may be one core, so only the last two differ by what the counter does.
template <std::invocable Add, std::invocable Total>
void count(runsheet::state& state, Add add, Total total) {
    auto const other_is = state.axis<std::string>("other");
    cpu_set_t allowed{};
    sched_getaffinity(0, sizeof allowed, &allowed);
    if (other_is != "idle" && CPU_COUNT(&allowed) < 2) state.skip("there is only one CPU");
    std::uint64_t mine = 0;
    alignas(128) static std::atomic<std::uint64_t> theirs;
    {
        pin(allowed, 0);
        std::jthread other;
        if (other_is != "idle") {
            other = std::jthread{
                [&, add, sharing = other_is == "sharing"](std::stop_token const& stop) {
                    pin(allowed, 1);
                    std::uint64_t own = 0;
                    runsheet::do_not_optimize(&own);
                    for (; !stop.stop_requested(); theirs += 64) {
                        for (int i = 0; i < 64; ++i)
                            sharing ? sixteen_times(add) : sixteen_times([&] { ++own; });
                    }
                }};
        }
        state.before_each_sample([&](std::uint64_t iterations) {
            mine += iterations;
            for (auto const seen = theirs.load(); other.joinable() && theirs == seen;)
                std::this_thread::yield();
        });
        state.measure([add] { sixteen_times(add); });
    }
    if (static_cast<std::uint64_t>(total()) !=
        16 * (mine + (other_is == "sharing" ? theirs.load() : 0)))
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
        .axis("other", {"idle", "busy", "sharing"});
    suite
        .add("counter/atomic",
             [](runsheet::state& state) {
                 alignas(128) static std::atomic<std::uint64_t> hits;
                 count(
                     state, [] { hits.fetch_add(1, std::memory_order_relaxed); },
                     [] { return hits.load(); });
             })
        .axis("other", {"idle", "busy", "sharing"});
    suite
        .add("counter/prometheus",
             [](runsheet::state& state) {
                 alignas(128) static prometheus::Counter hits;
                 count(state, [] { hits.Increment(); }, [] { return hits.Value(); });
             })
        .axis("other", {"idle", "busy", "sharing"});
    // A reference to one thread's counter, which no other thread may use.
    suite
        .add("counter/google",
             [](runsheet::state& state) {
                 benchmark::UserCounters counters;
                 auto& hits = counters["hits"];
                 count(state, [&hits] { hits.value += 1; }, [&] { return hits.value; });
             })
        .axis("other", {"idle"});
}

void add_gauges(runsheet::suite& suite) {
    suite
        .add("gauge/runsheet",
             [](runsheet::state& state) {
                 state.measure([] { sixteen_times([] { queue::record<&Queue::depth>(3); }); });
             })
        .threads({1, 2});
    suite
        .add("gauge/prometheus",
             [](runsheet::state& state) {
                 prometheus::Gauge depth;
                 state.measure([&] { sixteen_times([&] { depth.Set(3); }); });
             })
        .threads({1, 2});
}

/// Sizes from 1 to 2,048. A thread has run first, as in any service; until one has, glibc's locks
/// skip their atomic instructions.
template <std::invocable<std::uint64_t> Observe>
void observe_sizes(runsheet::state& state, Observe observe) {
    std::thread{[] {}}.join();
    std::uint64_t step = 0;
    state.measure([&] { sixteen_times([&] { observe((step += 617) % 2048 + 1); }); });
}

void add_distributions(runsheet::suite& suite) {
    suite.add("observe/runsheet", [](runsheet::state& state) {
        observe_sizes(state, [](std::uint64_t size) { queue::record<&Queue::size>(size); });
    });
    suite.add("observe/member", [](runsheet::state& state) {
        auto const own = std::make_unique<Queue>();
        runsheet::do_not_optimize(own.get());
        observe_sizes(state, [&](std::uint64_t size) { own->size.observe(size); });
    });
    suite.add("observe/prometheus", [](runsheet::state& state) {
        prometheus::Histogram sizes{
            prometheus::Histogram::BucketBoundaries{2, 4, 8, 16, 32, 64, 128, 256, 512, 1024}};
        observe_sizes(state, [&](std::uint64_t size) { sizes.Observe(static_cast<double>(size)); });
    });
}

/// The second keeps one row for all calls, which the harness knows nothing of.
void add_members(runsheet::suite& suite) {
    constexpr auto add = [](Three& m) { m.nodes += 3, m.tokens += 100, m.flop += 1000; };
    suite.add("members/runsheet", [=](runsheet::state& state) { state.measure(add); });
    suite.add("members/shared", [=](runsheet::state& state) {
        Three row{};
        state.measure([&] { add(row); });
    });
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

/// If `Guarded`, each side first asks whether its log is on.
template <bool Guarded>
void add_events(runsheet::suite& suite, std::string const& name) {
    suite.add(name + "/runsheet", [](runsheet::state& state) {
        // The harness has the log on.
        state.before_each_sample([](std::uint64_t) {
            runsheet::detail::events().redirect({.directory = {}, .run = {}, .paused = true});
            if (runsheet::events_on()) throw std::logic_error{"the log is still on"};
        });
        std::uint64_t nodes = 3;
        state.measure([&] {
            sixteen_times([&] {
                if (!Guarded || runsheet::events_on())
                    runsheet::log_event<"fusions">(Fusion{nodes, 1.5});
            });
        });
    });
    suite.add(name + "/spdlog", [](runsheet::state& state) {
        spdlog::logger log{"fusions", std::make_shared<spdlog::sinks::null_sink_mt>()};
        std::uint64_t nodes = 3;
        state.measure([&] {
            sixteen_times([&] {
                if (!Guarded || log.should_log(spdlog::level::debug))
                    log.debug("nodes={} gain={}", nodes, 1.5);
            });
        });
    });
}

runsheet::registration const recording{[](runsheet::suite& suite) {
    add_counters(suite);
    add_gauges(suite);
    add_distributions(suite);
    add_members(suite);
    add_timers(suite);
    add_events<false>(suite, "event_off");
    add_events<true>(suite, "event_guarded");
    suite.add("empty_loop", [](runsheet::state& state) { state.measure([] {}); });
}};

} // namespace
