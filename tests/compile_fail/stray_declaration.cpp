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
struct runsheet::declarations<Metrics> {
    using members = declare<gauge<member<&Metrics::hits>>>;
};

auto const text = runsheet::to_json(Metrics{});
