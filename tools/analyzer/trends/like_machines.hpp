#pragma once
// The runners of one pool are one machine to a series, for as long as its figures say so.
#include "trends/machines.hpp"
#include "trends/series.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// Some machines' names, and their points in order.
struct machine_series {
    std::set<std::string> names;
    std::vector<series_point> points{};
};

/// Whether the runs of a machine took turns with those of a pool, and gave the same figures.
inline bool agrees_with(std::set<std::string> const& pool, std::string const& machine,
                        std::vector<std::pair<std::string const*, double>> const& runs,
                        double least) {
    std::vector<double> offsets;
    std::pair<std::string const*, double> const* previous = nullptr;
    for (auto const& run : runs) {
        bool const is_own = *run.first == machine;
        if (!is_own && !pool.contains(*run.first)) continue;
        if (previous != nullptr && (*previous->first == machine) != is_own) {
            auto const scale = change_scale::between(run.second, previous->second, true);
            offsets.push_back((scale.place_of(run.second) - scale.place_of(previous->second)) *
                              (is_own ? 1 : -1));
        }
        previous = &run;
    }
    if (offsets.size() < 2) return false;
    estimate const offset = middle_estimate(offsets);
    return std::abs(offset.centre) <= least + 3 * offset.error.value_or(0);
}

/// `names` are those of `known`. Each machine joins the largest pool that it agrees with.
inline std::vector<machine_series> by_machine(std::vector<series_point> const& points,
                                              machines const& known,
                                              std::vector<std::string> const& names, double least) {
    std::map<std::string, std::pair<std::ptrdiff_t, std::size_t>> counts; // And one of its numbers.
    for (auto const& at : points) {
        auto& [count, number] = counts[names[at.origin->machine]];
        ++count;
        number = at.origin->machine;
    }
    if (counts.size() == 1) return {{{counts.begin()->first}, points}};
    std::vector<std::pair<std::string const*, double>> runs;
    for (auto const& at : points) {
        if (auto const value = at.figure->value())
            runs.emplace_back(&names[at.origin->machine], *value);
    }
    std::multimap<std::ptrdiff_t, std::string> largest_first;
    for (auto const& [name, found] : counts) largest_first.emplace(-found.first, name);
    std::vector<machine_series> pools;
    std::map<std::string, std::size_t> pool_of;
    for (auto const& entry : largest_first) {
        std::string const& name = entry.second;
        auto pool = std::ranges::find_if(pools, [&](machine_series const& other) {
            return known.are_alike(counts[name].second, counts[*other.names.begin()].second) &&
                   agrees_with(other.names, name, runs, least);
        });
        if (pool == pools.end()) pool = pools.insert(pool, machine_series{});
        pool->names.insert(name);
        pool_of[name] = static_cast<std::size_t>(pool - pools.begin());
    }
    for (auto const& at : points) pools[pool_of[names[at.origin->machine]]].points.push_back(at);
    return pools;
}

} // namespace runsheet::detail::analyzer
