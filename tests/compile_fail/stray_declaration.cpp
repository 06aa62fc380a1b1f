// expect: names no member
// expect: Base::hits
#include <runsheet/format/json.hpp>

struct Base {
    int hits;
};
BOOST_DESCRIBE_STRUCT(Base, (), (hits))
struct Metrics : Base {
    int misses;
};
BOOST_DESCRIBE_STRUCT(Metrics, (Base), (misses))

template <>
inline constexpr auto runsheet::declarations<Metrics> = declare<gauge<member<&Metrics::hits>>>;

auto const text = runsheet::to_json(Metrics{});
