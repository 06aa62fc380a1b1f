// expect: have the same key
// expect: Base::time
// expect: Derived::time
#include <runsheet/format/json.hpp>

struct Base {
    int time;
};
BOOST_DESCRIBE_STRUCT(Base, (), (time))
struct Derived : Base {
    int time;
};
BOOST_DESCRIBE_STRUCT(Derived, (Base), (time))

auto const text = runsheet::to_json(Derived{});
