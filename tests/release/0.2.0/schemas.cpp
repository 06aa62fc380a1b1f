// A schema with each sort of member that 0.1.0 lacked. Its counts rise with SCALE in the
// environment.
#include <runsheet/main.hpp>
#include <runsheet/prometheus.hpp>
#include <runsheet/recorder.hpp>
#include <runsheet/runsheet.hpp>

#include <cstdlib>
#include <fstream>

using namespace std::chrono_literals;

BOOST_DEFINE_ENUM_CLASS(Stage, parse, lower)

struct Compile {
    runsheet::with_help<"Of the graph.", runsheet::rate<std::uint64_t>> nodes;
    runsheet::labelled<std::chrono::milliseconds> pass_time;
    runsheet::tally rules;
    runsheet::enum_array<Stage, std::uint64_t> visits;
    runsheet::distribution<int, 99.9> depth;
    runsheet::at_most<2, runsheet::at_least<1, std::uint64_t>> retries;
    runsheet::exactly<1, std::uint64_t> graphs;

    [[nodiscard]] double visits_each() const {
        return static_cast<double>(visits[Stage::lower]) / static_cast<double>(nodes);
    }
};
BOOST_DESCRIBE_STRUCT(Compile, (),
                      (nodes, pass_time, rules, visits, depth, retries, graphs, visits_each))

static_assert(std::is_empty_v<decltype(runsheet::reflect)>);
static_assert(boost::hana::unpack(runsheet::fields<Compile>, [](auto nodes, auto...) {
    return nodes.kind == runsheet::kind::counter && nodes.better == runsheet::direction::lower;
}));

int main(int argc, char** argv) {
    char const* const given = std::getenv("SCALE");
    std::uint64_t const scale = given != nullptr ? std::stoull(given) : 1;
    if (scale == 0) {
        runsheet::event_log const log{"log", runsheet::event_log_options{.buffered = true}};
        std::string text = runsheet::to_prometheus(Compile{}) + runsheet::to_text(Compile{});
        runsheet::for_each_field(
            Compile{}, [&](auto, auto const& value) { runsheet::append_json_value(text, value); });
        return std::puts(text.c_str()) < 0 ? 1 : 0;
    }
    runsheet::row_sink const sink{[](std::string_view table, std::string_view json) {
        std::ofstream{"sunk-" + std::string{table}, std::ios::app} << json << '\n';
    }};
    runsheet::suite suite{"schemas"};
    suite.add("compile", [scale](runsheet::state& state) {
        state.measure([&](Compile& m) {
            m.nodes += 10;
            m.pass_time["inline"] += 1ms;
            m.pass_time["fold"] += scale * 2ms;
            if (scale > 1) m.rules.add("slow, path");
            m.visits[Stage::lower] += 5 * scale;
            m.depth.observe(7);
            m.retries += scale;
            ++m.graphs;
        });
    });
    return runsheet::main(suite, argc, argv);
}
