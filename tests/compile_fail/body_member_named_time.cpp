// expect: would both be read as per_iter_x
// expect: Metrics::time
#include <runsheet/suite/state.hpp>

struct Metrics {
    std::chrono::nanoseconds time;
};
BOOST_DESCRIBE_STRUCT(Metrics, (), (time))

void benchmark(runsheet::state& state) {
    state.measure([](Metrics&) {});
}
