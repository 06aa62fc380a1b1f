// expect: description leaves
// expect: member_left_out<Metrics>\|Schema = Metrics
#include <runsheet/format/json.hpp>

struct Metrics {
    int hits;
    std::optional<int> misses;
};
BOOST_DESCRIBE_STRUCT(Metrics, (), (hits))

auto const text = runsheet::to_json(Metrics{});
