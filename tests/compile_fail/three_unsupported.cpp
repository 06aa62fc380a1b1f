// errors: 3
// expect: Metrics::samples
// expect: runsheet::distribution
// expect: Metrics::name
// expect: for a text use
// expect: Metrics::by_id
// expect: use a map from std::string
#include <map>
#include <runsheet/format/json.hpp>
#include <vector>

struct Metrics {
    std::vector<double> samples;
    char const* name;
    std::map<int, int> by_id;
};
BOOST_DESCRIBE_STRUCT(Metrics, (), (samples, name, by_id))

auto const text = runsheet::to_json(Metrics{});
