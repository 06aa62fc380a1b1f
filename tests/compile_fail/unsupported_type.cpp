// expect: type is not supported
// expect: Metrics::samples
#include <runsheet/format/json.hpp>
#include <vector>

struct Metrics {
    int count;
    std::vector<int> samples;
};
BOOST_DESCRIBE_STRUCT(Metrics, (), (count, samples))

auto const text = runsheet::to_json(Metrics{});
