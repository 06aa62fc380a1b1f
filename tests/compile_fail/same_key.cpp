// expect: have the same key
// expect: Metrics::wait_s
#include <runsheet/format/json.hpp>

struct Metrics {
    std::chrono::seconds wait;
    double wait_s;
};
BOOST_DESCRIBE_STRUCT(Metrics, (), (wait, wait_s))

auto const text = runsheet::to_json(Metrics{});
