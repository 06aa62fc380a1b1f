// expect: a described base must
// expect: Clocks
#include <runsheet/format/json.hpp>

struct Clocks {
    int wall;
};
struct Derived : Clocks {
    int gpu;
};
BOOST_DESCRIBE_STRUCT(Derived, (Clocks), (gpu))

auto const text = runsheet::to_json(Derived{});
