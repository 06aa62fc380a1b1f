// expect: has no description
// expect: Metrics
#include <runsheet/measure/timed_run.hpp>

struct Metrics {
    int hits;
};

auto const result = runsheet::timed_run([](Metrics& m) { ++m.hits; });
