// A user's GPU program that checks nothing, built outside the checkout by consumers.sh.
#include <runsheet/main.hpp>
#include <runsheet/runsheet.hpp>

__global__ void nothing() {}

// nvcc has to write these types out again for the host's compiler.
struct Stats {
    int depth;
    std::optional<runsheet::with_help<"Spills.", runsheet::at_most<1, int>>> spills;
};
BOOST_DESCRIBE_STRUCT(Stats, (), (depth, spills))

template <>
struct runsheet::declarations<Stats> {
    using members = declare<named<"deepest", at_least<0, member<&Stats::depth>>>>;
};
static_assert(runsheet::keys<Stats>[0] == "deepest");

int main(int argc, char** argv) {
    runsheet::suite suite{"consumer"};
    suite.add("too_large_a_block",
              [](runsheet::state& state) { state.measure([] { nothing<<<1, 4096>>>(); }); });
    return runsheet::main(suite, argc, argv);
}
