// expect: a body takes nothing
// expect: Metrics
#include <runsheet/measure/timed_run.hpp>

struct Metrics {
    int hits;
};
BOOST_DESCRIBE_STRUCT(Metrics, (), (hits))

auto const result = runsheet::timed_run([](Metrics m) { return ++m.hits; });
