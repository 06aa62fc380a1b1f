#pragma once
// Ten unlike pieces of work, of about a microsecond each.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

using numbers = std::vector<std::uint32_t>;

inline numbers random_numbers(std::size_t count) {
    numbers made(count);
    std::ranges::generate(made, [random = std::mt19937{1}]() mutable {
        return static_cast<std::uint32_t>(random());
    });
    return made;
}

/// With room to spare, so that a copy lands at another offset in its page. Otherwise the heap's
/// layout alone can make `copy` many times slower.
inline numbers padded_numbers(std::size_t count) {
    numbers made = random_numbers(count + 256);
    made.resize(count);
    return made;
}

template <class Map>
std::size_t count_in(numbers const& keys) {
    Map counts;
    for (auto const key : keys) ++counts[key % 128];
    return counts.size();
}

/// Calls `add(name, size, work)` for each. `work` takes that many `numbers`, and returns its
/// result.
template <class Add>
void for_each_workload(Add const& add) {
    add("sum", 4096, [](numbers const& in) { return std::accumulate(in.begin(), in.end(), 0U); });
    add("hash", 1024, [](numbers const& in) {
        return std::accumulate(in.begin(), in.end(), 0U,
                               [](auto hash, auto each) { return (hash ^ each) * 16777619U; });
    });
    add("sort", 256, [](numbers copy) { return std::ranges::sort(copy), copy.front(); });
    add("tree", 256, count_in<std::map<std::uint32_t, int>>);
    add("table", 256, count_in<std::unordered_map<std::uint32_t, int>>);
    add("copy", 16384, [](numbers const& in) { return numbers{in}; });
    add("chase", 65536, [](numbers const& in) {
        std::uint32_t at = 0;
        for (std::uint32_t i = 0; i < 2000; ++i)
            at = (in[at] + i) & static_cast<std::uint32_t>(in.size() - 1);
        return at;
    });
    add("logarithm", 512, [](numbers const& in) {
        return std::accumulate(in.begin(), in.end(), 0.0,
                               [](double sum, auto each) { return sum + std::log(each + 1.0); });
    });
    add("format", 256, [](numbers const& in) {
        std::string text;
        for (auto const each : in) text += std::to_string(each);
        return text;
    });
    add("branch", 2048, [](numbers const& in) {
        numbers kept;
        std::ranges::copy_if(in, std::back_inserter(kept), [](auto each) { return each % 3 == 0; });
        return kept;
    });
}
