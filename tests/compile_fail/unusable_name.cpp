// expect: is unusable
// expect: Metrics::hits
#include <runsheet/format/json.hpp>

struct Metrics {
    runsheet::named<"cache hits", int> hits;
};
BOOST_DESCRIBE_STRUCT(Metrics, (), (hits))

auto const text = runsheet::to_json(Metrics{});
