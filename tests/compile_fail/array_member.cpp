// expect: type is not supported; for a text use std::string
// expect: Metrics::name
#include <runsheet/format/json.hpp>

struct Metrics {
    char name[16];
};
BOOST_DESCRIBE_STRUCT(Metrics, (), (name))

auto const text = runsheet::to_json(Metrics{});
