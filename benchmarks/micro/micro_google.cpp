// The twenty microbenchmarks of micro_runsheet.cpp, and an empty loop with the same barrier as
// ours.
#include "../workloads.hpp"

#include <benchmark/benchmark.h>

int main(int argc, char** argv) {
    for_each_workload([](char const* name, std::size_t size, auto work) {
        auto const measure = [=](benchmark::State& state) {
            numbers input = padded_numbers(static_cast<std::size_t>(state.range()));
            for ([[maybe_unused]] auto iteration : state) {
                benchmark::DoNotOptimize(input);
                benchmark::DoNotOptimize(work(input));
            }
        };
        auto const least = static_cast<std::int64_t>(size);
        benchmark::RegisterBenchmark(name, measure)->ArgName("size")->Arg(least)->Arg(4 * least);
    });
    benchmark::RegisterBenchmark("empty_loop", [](benchmark::State& state) {
        for ([[maybe_unused]] auto iteration : state) asm volatile("" : : : "memory");
    });
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
