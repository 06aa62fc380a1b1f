// expect: description leaves
// expect: Derived
#include <runsheet/format/json.hpp>

struct Base {
    int wall;
};
BOOST_DESCRIBE_STRUCT(Base, (), (wall))
struct Derived : Base {
    int gpu;
};
BOOST_DESCRIBE_STRUCT(Derived, (), (gpu))

auto const text = runsheet::to_json(Derived{});
