// Which hash map suits a table that is built once and then only read?
#include <runsheet/main.hpp>
#include <runsheet/runsheet.hpp>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <malloc.h>
#include <random>
#include <unordered_map>

std::uint64_t heap_in_use() {
    auto const heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

struct Lookups {
    std::uint64_t found;                     // A counter, so it is shown per iteration.
    runsheet::gauge<runsheet::bytes> memory; // A gauge, so it is shown as it was set.
};
BOOST_DESCRIBE_STRUCT(Lookups, (), (found, memory))

template <class Map>
void look_up(runsheet::state& state) {
    std::vector<std::uint64_t> keys(2 * state.axis<std::size_t>("size"));
    std::mt19937_64 random{1};
    for (auto& key : keys) key = random();

    auto const before = heap_in_use();
    Map map;
    for (std::size_t i = 0; i < keys.size(); i += 2) map[keys[i]] = i;
    runsheet::bytes const memory{heap_in_use() - before};

    std::shuffle(keys.begin(), keys.end(), random);
    state.items_per_iteration(keys.size());
    state.measure([&](Lookups& m) {
        m.memory = memory;
        for (auto const key : keys) m.found += map.count(key);
    });
}

BOOST_DEFINE_ENUM_CLASS(Layout, node, flat)

int main(int argc, char** argv) {
    runsheet::suite suite{"maps"};
    auto lookup = suite.add("lookup", [](runsheet::state& state) {
        if (state.axis<Layout>("map") == Layout::node) {
            look_up<std::unordered_map<std::uint64_t, std::size_t>>(state);
        } else {
            look_up<boost::unordered_flat_map<std::uint64_t, std::size_t>>(state);
        }
    });
    lookup.axis("size", {1'000, 200'000}).axis("map", {Layout::node, Layout::flat});
    return runsheet::main(suite, argc, argv);
}
