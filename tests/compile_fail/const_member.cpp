// expect: type is not supported
// expect: Metrics::limit
#include <runsheet/format/json.hpp>

struct Metrics {
    int const limit;
};
BOOST_DESCRIBE_STRUCT(Metrics, (), (limit))

auto const text = runsheet::to_json(Metrics{});
