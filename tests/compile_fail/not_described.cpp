// expect: has no description
// expect: Metrics
#include <runsheet/format/csv.hpp>

struct Metrics {
    int hits;
};

auto const text = runsheet::to_json(Metrics{}) + runsheet::to_csv(Metrics{});
