// The names for a struct that cannot be retyped.
#include <runsheet/runsheet.hpp>

#include <doctest/doctest.h>
#include <map>

namespace {

struct Stats {
    int depth;
    std::map<std::string, int> ops;
};
BOOST_DESCRIBE_STRUCT(Stats, (), (depth, ops))

} // namespace

template <>
struct runsheet::declarations<Stats> {
    using members = runsheet::declare<
        runsheet::named<"deepest", runsheet::peak<runsheet::member<&Stats::depth>>>>;
};

TEST_CASE("declarations from outside a struct") {
    CHECK(runsheet::to_json(runsheet::add(Stats{7, {{"add", 1}}}, Stats{3, {{"add", 2}}})) ==
          R"({"deepest":7,"ops":{"add":3}})");
}
