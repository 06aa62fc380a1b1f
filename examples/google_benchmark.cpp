#include <runsheet/cuda.hpp>
#include <runsheet/google_benchmark.hpp>

struct Fill {
    runsheet::bytes written;
};
BOOST_DESCRIBE_STRUCT(Fill, (), (written))

void fill(benchmark::State& state) {
    std::string text;
    auto const loop = [&](Fill& m) {
        for ([[maybe_unused]] auto iteration : state) {
            benchmark::DoNotOptimize(text.assign(4096, 'x'));
            m.written += runsheet::bytes{text.size()};
        }
    };
    runsheet::add_counters(state, runsheet::timed_run(loop, runsheet::cuda_probe{}));
}
BENCHMARK(fill);
BENCHMARK_MAIN();
