// expect: type is not supported
// expect: Metrics::cache
#include <runsheet/format/json.hpp>

struct Cache {
    int hits;
};
struct Metrics {
    Cache cache;
};
BOOST_DESCRIBE_STRUCT(Metrics, (), (cache))

auto const text = runsheet::to_json(Metrics{});
