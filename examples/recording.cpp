#include <runsheet/main.hpp>
#include <runsheet/runsheet.hpp>

#include <thread>

// In a library's header:
struct Planner {
    std::uint64_t plans;
    runsheet::tally strategies;
    runsheet::distribution<std::chrono::nanoseconds> plan_latency;
};
BOOST_DESCRIBE_STRUCT(Planner, (), (plans, strategies, plan_latency))
using planner = runsheet::recorder<Planner>;

// Deep inside the library, on any thread:
std::string plan(int size) {
    auto const timer = planner::timer<&Planner::plan_latency>();
    planner::record<&Planner::plans>(1);
    planner::record<&Planner::strategies>(size % 4 == 0 ? "tiled" : "plain");
    return "loop " + std::to_string(size);
}

int main(int argc, char** argv) {
    runsheet::suite suite{"planner"};
    suite.probe(runsheet::recording_probe<Planner>{});
    suite.add("two_threads", [](runsheet::state& state) {
        state.measure([] {
            std::jthread const other{[] { plan(64); }};
            return plan(7);
        });
    });
    return runsheet::main(suite, argc, argv);
}
