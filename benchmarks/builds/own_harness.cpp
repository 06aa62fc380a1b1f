// A harness of the user's own, with one schema and GPU time. Only the time to compile it counts.
#include <runsheet/cuda_probe.hpp>

struct Step {
    std::uint64_t nodes;
    double loss;
};
BOOST_DESCRIBE_STRUCT(Step, (), (nodes, loss))

std::string time_step() {
    return runsheet::to_json(
        runsheet::timed_run([](Step& m) { ++m.nodes; }, runsheet::cuda_probe{}));
}
