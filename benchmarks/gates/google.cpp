// The workloads of subject.cpp for Google Benchmark, with the same SLOWER and WORK.
#include "../workloads.hpp"

#include <benchmark/benchmark.h>

#include <cstdlib>
#include <string>

int main(int argc, char** argv) {
    char const* const slower = std::getenv("SLOWER");
    char const* const more = std::getenv("WORK");
    int position = 0;
    for_each_workload([&](char const* name, std::size_t size, auto work) {
        bool const is_slower =
            slower != nullptr && more != nullptr && std::stoi(slower) == position;
        int const times = is_slower ? std::stoi(more) : 100;
        ++position;
        benchmark::RegisterBenchmark(name, [=](benchmark::State& state) {
            numbers input = padded_numbers(size);
            for ([[maybe_unused]] auto iteration : state) {
                for (int i = 0; i < times; ++i) {
                    benchmark::DoNotOptimize(input);
                    benchmark::DoNotOptimize(work(input));
                }
            }
        });
    });
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
