// rebuild_runsheet.cpp, for Google Benchmark.
#include "../record.hpp"

#include <benchmark/benchmark.h>

static void step(benchmark::State& state) {
    Step row{};
    for ([[maybe_unused]] auto iteration : state)
        benchmark::DoNotOptimize(row.nodes += static_cast<std::uint64_t>(state.range()));
#define DURATION(name) state.counters[#name "_s"] = in_seconds(row.name);
#define PLAIN(name) state.counters[#name] = static_cast<double>(row.name);
    STEP_MEMBERS(DURATION, PLAIN, PLAIN)
}
BENCHMARK(step)->Arg(1024)->Arg(65536);
BENCHMARK_MAIN();
