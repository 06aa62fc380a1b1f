#pragma once
// Which functions of Python's are behind a change in the count of calls.
#include "judge/finding.hpp"
#include "model/costs.hpp"

#include <runsheet/format/lists.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// Such as `torch.fx.graph.Graph.lint +0.6%`, as a share of the old side's calls.
///
/// Most added calls are made by helpers that have not changed. A function that has changed is
/// called as often as before, and has more calls within it. So have all that led to it, which
/// gained as much, and are larger. Of each such chain, the smallest is named. One that gained less
/// than the first is named only if it is small enough to lie within that.
inline std::string callers_that_moved(std::vector<caller_part> const& before,
                                      std::vector<caller_part> const& after) {
    struct move {
        caller_part const* of;
        double gain;
    };
    std::map<std::string, caller_part const*> older;
    double whole = 0;
    for (auto const& part : before) {
        older[part.name] = &part;
        whole = std::max(whole, part.inclusive_calls);
    }
    std::vector<move> moves;
    for (auto const& part : after) {
        auto const old = older.find(part.name);
        if (old == older.end() ||
            std::abs(old->second->times_called - part.times_called) > 1e-9 * part.times_called)
            continue;
        double const gain = part.inclusive_calls - old->second->inclusive_calls;
        if (std::abs(gain) > whole / 1000) moves.push_back({old->second, gain});
    }
    if (moves.empty()) return "no function's calls moved";
    std::ranges::sort(moves, std::greater{}, [](move const& one) { return std::abs(one.gain); });

    std::vector<std::string> named;
    double largest = whole;
    double const least = std::abs(moves.front().gain) / 5;
    for (auto chain = moves.begin(); chain != moves.end() && std::abs(chain->gain) >= least;) {
        auto const end =
            std::stable_partition(chain, moves.end(), [gain = chain->gain](move const& one) {
                return one.gain / gain >= 0.8;
            });
        move const& smallest = *std::ranges::min_element(
            chain, end, {}, [](move const& one) { return one.of->inclusive_calls; });
        chain = end;
        if (smallest.of->inclusive_calls > largest) continue;
        if (named.empty()) largest = smallest.of->inclusive_calls;
        named.push_back(short_name(smallest.of->name) + (smallest.gain > 0 ? " +" : " -") +
                        rough_percent(std::abs(smallest.gain) / whole));
    }
    return first_few(named);
}

} // namespace runsheet::detail::analyzer
