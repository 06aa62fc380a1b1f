#pragma once

// A quicker body makes more calls in a round, and may meet a stall that the other never gets to.

#include <runsheet/results/draws.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace runsheet::detail {

/// How many calls a usual process of that side had made when its samples ended. 0 if not known.
inline double reach_of(draws const& side) {
    std::vector<double> ends;
    for (auto const& one : side)
        ends.push_back(one.earlier_calls > 0 ? one.earlier_calls + one.calls : 0);
    return median(ends).value_or(0);
}

/// The draws, had each ended after `reach` calls. `rounding` is -1 to leave out a sample in which
/// that falls, and 1 to keep it. A draw that began later stands for its usual call.
inline draws cut_short(draws side, double reach, double rounding) {
    for (auto& one : side) {
        if (one.samples.empty()) continue;
        auto const count = static_cast<double>(one.samples.size());
        double const within = (reach - one.earlier_calls) * count / one.calls;
        double const kept = std::min(rounding * std::ceil(rounding * within), count);
        std::vector<double> values(one.samples.size());
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = one.samples[i].value;
        one.value =
            kept >= 1
                ? mean_of_samples(std::span{one.samples}.first(static_cast<std::size_t>(kept)))
                : median(values).value_or(0);
    }
    return side;
}

} // namespace runsheet::detail
