#pragma once
// Another tool's number, of which its file gives only the name.
#include "input/limits.hpp"
#include "model/result.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace runsheet::detail::analyzer {

/// A file does not say which counters are rates, so only a name can.
inline bool is_named_as_rate(std::string_view counter) {
    constexpr std::array<std::string_view, 5> endings{"/s", "/sec", "_per_s", "_per_sec",
                                                      "_per_second"};
    return std::ranges::any_of(endings, [&](auto ending) { return counter.ends_with(ending); });
}

/// Adds a gauge. A name that is taken, or that would be read as one of our times, gets `extra_`.
inline metric& add_guessed_key(result& to, std::string name) {
    if (to.metrics.size() > most_keys) throw refused_input{"a benchmark is past 5,000 numbers"};
    while (to.find(name) != nullptr || name == wall_key || name == total_wall_key)
        name.insert(0, "extra_");
    metric& key = to.at(name);
    key.higher_is_better = is_named_as_rate(name);
    key.direction_is_guessed = !key.higher_is_better;
    if (key.higher_is_better) key.unit = "/s";
    return key;
}

} // namespace runsheet::detail::analyzer
