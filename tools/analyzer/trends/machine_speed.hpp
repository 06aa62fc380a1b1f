#pragma once
// Tells a change in a program from one in the speed of its machine.
#include "model/inference.hpp"
#include "trends/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// One run's figure and its reference time, both as logarithms.
struct figure_with_reference {
    double slowness;
    double value;
};

inline double usual_slowness(std::vector<figure_with_reference> const& runs) {
    std::vector<double> all(runs.size());
    std::ranges::transform(runs, all.begin(), &figure_with_reference::slowness);
    return mean_estimate(std::move(all), taking::middle).centre;
}

/// Later less earlier, over pairs of runs whose reference times are within 2%. A run is in one pair
/// at most. Empty if there are too few.
inline std::optional<estimate> rise_at_like_speed(std::vector<figure_with_reference> earlier,
                                                  std::vector<figure_with_reference> later) {
    std::ranges::sort(earlier, {}, &figure_with_reference::slowness);
    std::ranges::sort(later, {}, &figure_with_reference::slowness);
    std::vector<double> rises;
    for (auto old = earlier.begin(), next = later.begin();
         old != earlier.end() && next != later.end();) {
        double const gap = next->slowness - old->slowness;
        if (std::abs(gap) <= 0.02) {
            rises.push_back(next++->value - old++->value);
        } else {
            ++(gap > 0 ? old : next);
        }
    }
    if (rises.size() < fewest_values) return std::nullopt;
    return mean_estimate(std::move(rises), taking::middle);
}

/// A series, and each run's reference time where it has one.
struct series_with_reference {
    std::span<double const> values;
    std::vector<std::optional<double>> slowness;
    bool is_time;

    [[nodiscard]] std::vector<figure_with_reference> part(std::size_t begin,
                                                          std::size_t end) const {
        std::vector<figure_with_reference> known;
        for (std::size_t i = begin; i < end; ++i) {
            if (auto const run = slowness[i]) known.push_back({*run, values[i]});
        }
        return known;
    }

    /// How much the machine slowed at a change, if that may be its cause.
    [[nodiscard]] std::optional<double> drift_behind(change_point const& change, double least,
                                                     double risk) const {
        std::size_t const middle = change.is_creep ? (change.first + change.end) / 2 : change.first;
        auto earlier = part(change.earlier, middle);
        auto later = part(middle, change.end);
        if (earlier.empty() || later.empty()) return std::nullopt;

        // A line's two halves lie half its rise apart.
        double const whole = change.is_creep ? 2 : 1;
        double const drift = (usual_slowness(later) - usual_slowness(earlier)) * whole;
        double const rise = change.new_level - change.old_level;
        double const explained = (rise > 0) == is_time ? drift : -drift;
        if (explained <= 0 || std::abs(rise) >= 2 * explained + least) return std::nullopt;

        auto const alike = rise_at_like_speed(std::move(earlier), std::move(later));
        bool const stays = alike && alike->centre * whole / rise > 0.5 &&
                           risk_by_chance(*alike) * static_cast<double>(values.size()) <= risk;
        return stays ? std::nullopt : std::optional{drift};
    }
};

} // namespace runsheet::detail::analyzer
