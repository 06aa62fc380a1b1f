// Benchmarks whose structs are written as a library's own would be.
#include <runsheet/main.hpp>
#include <runsheet/runsheet.hpp>

#include <cmath>
#include <map>

using namespace std::chrono_literals;
using runsheet::state;

namespace library {

struct Stats {
    double flops;
    int max_depth;
    std::size_t high_water;
    std::uint16_t tokens;
    std::uint64_t cache_hits;
    std::chrono::nanoseconds time;
    std::map<std::string, std::chrono::microseconds> pass_time;
};
BOOST_DESCRIBE_STRUCT(Stats, (),
                      (flops, max_depth, high_water, tokens, cache_hits, time, pass_time))

struct Gauges {
    std::size_t queue_len;
    double worst_error;
    bool overflowed;

    [[nodiscard]] double in_percent() const { return 100 * worst_error; }
    [[nodiscard]] std::size_t slots() const { return queue_len + 1; }
};
BOOST_DESCRIBE_STRUCT(Gauges, (), (queue_len, worst_error, overflowed, in_percent, slots))

struct Limited {
    double accuracy;
    std::uint64_t depth;
    runsheet::at_most<1, runsheet::peak<double>> miss;
    runsheet::at_least<1, runsheet::gauge<int>> workers;
};
BOOST_DESCRIBE_STRUCT(Limited, (), (accuracy, depth, miss, workers))

struct Cache {
    std::uint64_t hits;
    std::uint64_t misses;

    [[nodiscard]] std::uint64_t lookups() const { return hits + misses; }
};
BOOST_DESCRIBE_STRUCT(Cache, (), (hits, misses, lookups))

struct Energy {
    double joules;
    std::uint64_t ops;

    [[nodiscard]] double per_op() const { return joules / static_cast<double>(ops); }
};
BOOST_DESCRIBE_STRUCT(Energy, (), (joules, ops, per_op))

struct meter {
    static void start() {}
    static void stop() {}
    static Energy collect(runsheet::sample_info const& info) {
        return {6.0 * static_cast<double>(info.iterations), 3 * info.iterations};
    }
};

struct Lossy {
    bool lost;
    int seen;
};
BOOST_DESCRIBE_STRUCT(Lossy, (), (lost, seen))

void compile(Stats& m) {
    m.flops += 1000;
    m.max_depth = 7;
    m.high_water = std::max<std::size_t>(m.high_water, 640);
    m.tokens += 40'000;
    m.cache_hits += 9;
    m.time = 250us;
    m.pass_time["fold"] += 2us;
    m.pass_time["inline"] = 30us;
}

} // namespace library
using namespace library;

template <>
struct runsheet::declarations<Stats> {
    using members =
        declare<higher_is_better<member<&Stats::cache_hits>>, peak<member<&Stats::high_water>>,
                named<"latency", member<&Stats::time>>>;
};

template <>
struct runsheet::declarations<Gauges> {
    using members = declare<gauge<member<&Gauges::queue_len>>, gauge<member<&Gauges::worst_error>>>;
};

template <>
struct runsheet::declarations<Limited> {
    using members =
        declare<at_least<1, member<&Limited::accuracy>>, at_most<100, member<&Limited::depth>>>;
};

template <>
inline constexpr auto runsheet::member_traits<&Lossy::lost> = trait::marks_incomplete;

namespace {

Stats compiled() {
    Stats stats{};
    compile(stats);
    return stats;
}

/// One call in 100 is past the limit of the member that the axis names.
void limited(state& s) {
    auto const broken = s.axis<std::string>("broken");
    s.measure([&, call = 0](Limited& m) mutable {
        auto const breaks = [&, now = ++call % 100 == 37](char const* member) {
            return now && broken == member;
        };
        m.accuracy = breaks("accuracy") ? std::nan("") : 1;
        m.depth = breaks("depth") ? 101 : 5;
        m.miss.observe(0.5), m.miss.observe(breaks("miss") ? std::nan("") : 0.25);
        m.workers = breaks("workers") || (broken == "workers_at_first" && call % 100 == 2) ? 0 : 4;
    });
}

} // namespace

int main(int argc, char** argv) {
    runsheet::suite all{"structs"};
    all.add("taken", [](state& s) { s.measure([](Stats& m) { compile(m); }); }).threads({1, 2});
    all.add("assigned", [](state& s) { s.measure([](Stats& m) { m = compiled(); }); });
    all.add("returned", [](state& s) { s.measure([] { return compiled(); }); });
    all.add("unset", [](state& s) { s.measure([](Gauges&) {}); });
    all.add("zero", [](state& s) {
        s.measure([](Gauges& m) { m.queue_len = 0, m.worst_error = std::max(m.worst_error, 0.0); });
    });
    all.add("seldom", [](state& s) {
        s.measure([call = 0](Gauges& m) mutable {
            m.queue_len = 0;
            if (++call % 4 == 0) m.worst_error = 0.5;
        });
    });
    all.add("one_thread",
            [](state& s) {
                s.measure_per_thread([](std::size_t thread) {
                    return [=](Gauges& m) {
                        if (thread == 1) m.worst_error = 9, m.overflowed = true;
                    };
                });
            })
        .threads({3});
    all.add("lossy", [](state& s) { s.measure([] { return Lossy{true, 4321}; }); });
    all.add("recorded",
            [](state& s) {
                s.measure([] {
                    runsheet::recorder<Cache>::record<&Cache::hits>(3),
                        runsheet::recorder<Cache>::record<&Cache::misses>(1);
                });
            })
        .probe(runsheet::recording_probe<Cache>{});
    all.add("metered", [](state& s) { s.measure([] {}); }).probe(meter{});
    all.add("minds_a_mark", [](state& s) {
        s.measure([](Gauges& m) {
            if (m.queue_len != 0) throw std::logic_error{"the queue must be empty"};
        });
    });
    all.add("limited", limited)
        .axis("broken", {"none", "accuracy", "depth", "miss", "workers", "workers_at_first"});
    return runsheet::main(all, argc, argv);
}
