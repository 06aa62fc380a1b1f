// expect: has no CUPTI metric
// expect: Counters::plain
#include <runsheet/cuda/gpu_counters_probe.hpp>

struct Counters {
    runsheet::cupti_metric<"dram__bytes_read.sum"> read;
    std::optional<double> plain;
};
BOOST_DESCRIBE_STRUCT(Counters, (), (read, plain))

void check() { runsheet::gpu_counters_probe<Counters>{}.check(); }
