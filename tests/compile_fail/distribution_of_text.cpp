// expect: needs a number
// expect: Metrics::names
#include <runsheet/format/json.hpp>

struct Metrics {
    runsheet::distribution<std::string> names;
};
BOOST_DESCRIBE_STRUCT(Metrics, (), (names))

auto const text = runsheet::to_json(Metrics{});
