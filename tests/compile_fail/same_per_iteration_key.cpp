// expect: would both be read as
// expect: Metrics::time
// expect: WallTime::total_time
#include <runsheet/measure/timed_run.hpp>

struct Metrics {
    std::chrono::nanoseconds time;
};
BOOST_DESCRIBE_STRUCT(Metrics, (), (time))

auto const result = runsheet::timed_run([](Metrics&) {});
