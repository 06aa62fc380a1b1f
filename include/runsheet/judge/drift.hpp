#pragma once

// What the reference workload says of the machine, between two sides and within each.

#include <runsheet/judge/shift.hpp>

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

namespace runsheet::detail {

/// What a slower machine does to a figure.
enum class speed_link : std::uint8_t { none, raises, lowers, either };

/// Programs feel a busy neighbour up to this much more than the reference workload does.
inline constexpr double drift_reach = 1.5;

/// The logarithm of how much slower the machine was for the new side. 0 where a side does not say.
inline estimate drift_between(draws const& before, draws const& after) {
    std::vector<double> older, newer;
    for (auto const* const side : {&before, &after}) {
        for (auto const& one : *side) {
            if (one.slowness) (side == &before ? older : newer).push_back(*one.slowness);
        }
    }
    if (older.empty() || newer.empty()) return {};
    return difference(middle_estimate(newer), middle_estimate(older));
}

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
