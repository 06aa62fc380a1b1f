#include <runsheet/google_benchmark.hpp>

#include <runsheet/runsheet.hpp>

#include <doctest/doctest.h>

TEST_CASE("add_counters") {
    double added = 0;
    benchmark::RegisterBenchmark("counted", [&](benchmark::State& state) {
        for ([[maybe_unused]] auto iteration : state) benchmark::ClobberMemory();
        runsheet::add_counters(state, runsheet::WallTime{std::chrono::seconds{2}});
        added = state.counters.at("total_time_s");
    })->Iterations(1);
    benchmark::RunSpecifiedBenchmarks("counted");
    benchmark::ClearRegisteredBenchmarks();
    CHECK(added == 2);
}
