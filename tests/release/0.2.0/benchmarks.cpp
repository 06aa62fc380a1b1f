// Each name for threads, clocks, variants, checks and axes. SCALE multiplies one clock.
#include <runsheet/main.hpp>
#include <runsheet/runsheet.hpp>

using namespace std::chrono_literals;

struct Launch {
    std::chrono::nanoseconds device_time;
    std::uint64_t calls;
};
BOOST_DESCRIBE_STRUCT(Launch, (), (device_time, calls))

struct Output {
    runsheet::bytes output;
};
BOOST_DESCRIBE_STRUCT(Output, (), (output))

int main(int argc, char** argv) {
    runsheet::suite suite{"benchmarks"};
    auto const launch = [](runsheet::state& state, auto type) {
        auto const time =
            1us * sizeof(typename decltype(type)::type) * std::stoi(std::getenv("SCALE"));
        state.check([] { return true; });
        state.items_per_iteration(1);
        state.peak_rate("items_per_s", 1e9);
        state.measure_per_thread(
            [&](std::size_t) { return [&](Launch& m) { m.device_time += time, ++m.calls; }; });
        state.report(Output{runsheet::bytes{5}});
        state.label("note", "made up");
    };
    suite.add("launch", launch, runsheet::types<std::int32_t, double>("T"))
        .threads(runsheet::geometric(2, 2))
        .axis("n", runsheet::dense(1, 1))
        .combinations({"wait", "mode"}, {{1ms, "a"}})
        .baseline("T", "double")
        .fit("n")
        .timed_by<&Launch::device_time>()
        .iterations(3)
        .time_budget(1s)
        .timeout(1min);
    return runsheet::main(suite, argc, argv);
}
