// expect: type is not supported
// expect: Metrics::counts
#include <runsheet/format/json.hpp>

struct Metrics {
    int counts[3];
};
BOOST_DESCRIBE_STRUCT(Metrics, (), (counts))

auto const text = runsheet::to_json(Metrics{});
