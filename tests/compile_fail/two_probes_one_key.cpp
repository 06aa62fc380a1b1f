// expect: have the same key
// expect: Metrics::hits
#include <runsheet/measure/timed_run.hpp>

struct Metrics {
    int hits;
};
BOOST_DESCRIBE_STRUCT(Metrics, (), (hits))

struct hit_probe {
    void start() {}
    void stop() {}
    Metrics collect() { return {}; }
};

auto const result = runsheet::timed_run([] {}, hit_probe{}, hit_probe{});
