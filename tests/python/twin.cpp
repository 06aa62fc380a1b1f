// The struct that test_schema.py has as a dataclass, filled in the same way.
#include <runsheet/main.hpp>
#include <runsheet/runsheet.hpp>

using namespace std::chrono_literals;

BOOST_DEFINE_ENUM_CLASS(Plan, plain, tiled)

struct Link {
    std::uint64_t packets;
    runsheet::bytes sent;
};
BOOST_DESCRIBE_STRUCT(Link, (), (packets, sent))

struct Step {
    std::int64_t total_tokens;
    double loss;
    bool converged;
    std::string note;
    Plan plan;
    std::chrono::milliseconds wait;
    std::chrono::microseconds pause;
    std::optional<std::int64_t> retries;
    Link link;
    runsheet::gauge<runsheet::bytes> held;
    runsheet::counter<double> energy;
    runsheet::peak<int> depth;
    runsheet::higher_is_better<std::uint64_t> hits;
    runsheet::rate<std::uint64_t> nodes;
    runsheet::tally kinds;
    runsheet::labelled<std::chrono::milliseconds> pass_time;
    runsheet::distribution<std::chrono::nanoseconds> latency;
    runsheet::distribution<runsheet::bytes> block;
    std::int64_t growth;

    [[nodiscard]] double hit_rate() const {
        return static_cast<double>(hits) / static_cast<double>(nodes);
    }
    [[nodiscard]] std::chrono::milliseconds twice() const { return 2 * wait; }
};
BOOST_DESCRIBE_STRUCT(Step, (),
                      (total_tokens, loss, converged, note, plan, wait, pause, retries, link, held,
                       energy, depth, hits, nodes, kinds, pass_time, latency, block, growth,
                       hit_rate, twice))

template <>
inline constexpr runsheet::trait runsheet::member_traits<&Step::growth> =
    runsheet::trait::depends_on_machine;

int main(int argc, char** argv) {
    runsheet::suite suite{"twin"};
    suite.add("step", [](runsheet::state& state) {
        state.measure([](Step& m) {
            m.total_tokens += 3, m.loss = 0.25, m.converged = true, m.note = "fine",
                                 m.plan = Plan::tiled;
            m.wait += 250ms, m.pause += 500ms;
            m.link.packets += 1, m.link.sent += 1024;
            m.held = runsheet::bytes{64}, m.energy += 0.5;
            m.depth.observe(7);
            m.hits += 1, m.nodes += 4;
            m.kinds.add("fold");
            m.pass_time["fold"] += 125ms;
            m.latency.observe(500ms);
            m.block.observe(runsheet::bytes{32});
        });
    });
    return runsheet::main(suite, argc, argv);
}
