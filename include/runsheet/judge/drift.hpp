#pragma once

// What its own measurements say of the machine, between two sides and within each.

#include <runsheet/judge/shift.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

namespace runsheet::detail {

/// What a slower machine does to a figure.
enum class speed_link : std::uint8_t { none, raises, lowers, either };

/// Programs feel a busy neighbour up to this much more than the reference workload does.
inline constexpr double drift_reach = 1.5;

/// How a `condition` of the machine moved from the old side to the new. 0 where a side does not
/// say.
inline estimate drift_between(draws const& before, draws const& after,
                              std::optional<double> draw::* condition) {
    std::vector<double> older, newer;
    for (auto const* const side : {&before, &after}) {
        for (auto const& one : *side) {
            if (auto const value = one.*condition)
                (side == &before ? older : newer).push_back(*value);
        }
    }
    if (older.empty() || newer.empty()) return {};
    return difference(middle_estimate(newer), middle_estimate(older));
}

/// The logarithm of how much farther apart the new side's CPUs were. 0 within what a handoff varies
/// by between CPUs that stay put.
inline double parting_between(draws const& before, draws const& after) {
    double const change = drift_between(before, after, &draw::distance).centre;
    return std::abs(change) > std::log(1.3) ? change : 0;
}

/// How far a change of the machine may have moved a figure each way, on the scale of a shift.
struct drift_allowance {
    double up;
    double down;

    static drift_allowance of(double slower, speed_link link) {
        double const change = link == speed_link::lowers ? -slower : slower;
        double const opposite = link == speed_link::either ? -change : 0;
        return {std::max({change, opposite, 0.0}), -std::min({change, opposite, 0.0})};
    }
};

/// The shift, had every process met the same machine, for a figure that goes with its slowness to
/// that `power`. Empty unless every draw says how slow it was.
inline std::optional<shift> shift_at_one_speed(draws before, draws after, double power) {
    for (auto* const side : {&before, &after}) {
        for (auto& one : *side) {
            if (!one.slowness) return std::nullopt;
            double const factor = std::exp(-power * *one.slowness);
            one.value *= factor;
            one.error *= factor;
        }
    }
    return shift{before, after};
}

} // namespace runsheet::detail
