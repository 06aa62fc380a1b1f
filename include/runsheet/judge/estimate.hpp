#pragma once

// Estimates with their errors. Callers work in logarithms, where a ratio is a difference.

#include <runsheet/judge/student.hpp>
#include <runsheet/results/noise.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace runsheet::detail {

/// A value, and how well it is known.
struct estimate {
    double centre = 0;
    std::optional<double> error{}; ///< The standard error; empty where there was one value.
    double freedom = 0;            ///< Degrees of freedom of `error`.
};

/// The mean of the middle 60%, with Yuen's standard error. `values` are finite, and not empty.
[[gnu::noinline]] inline estimate middle_estimate(std::vector<double> values) {
    if (values.size() == 1) return {values.front()};
    std::ranges::sort(values);
    std::size_t const cut = trimmed_of(values.size());
    // Sums of distances from the least are exactly 0 for equal values.
    double const least = values[cut], most = values[values.size() - 1 - cut];
    double all = 0, squares = 0;
    for (double& value : values) all += value = std::clamp(value, least, most) - least;
    for (double const value : values)
        squares += std::pow(value - all / static_cast<double>(values.size()), 2);
    auto const kept = static_cast<double>(values.size() - 2 * cut);
    return {least + (all - static_cast<double>(cut) * (most - least)) / kept,
            std::sqrt(squares / (kept * (kept - 1))), kept - 1};
}

/// The sum of independent estimates times `weight`, with Welch and Satterthwaite's freedom.
inline estimate weighted_sum(std::span<estimate const> parts, double weight) {
    double centre = 0, variance = 0, spread = 0;
    bool is_known = true;
    for (auto const& part : parts) {
        centre += part.centre;
        is_known = is_known && part.error;
        if (!part.error) continue;
        variance += std::pow(*part.error, 2);
        spread += std::pow(*part.error, 4) / part.freedom;
    }
    if (!is_known) return {centre * weight};
    return {centre * weight, std::sqrt(variance) * weight,
            spread > 0 ? std::max(variance * variance / spread, 1.0) : 1};
}

inline estimate difference(estimate const& from, estimate taken) {
    taken.centre = -taken.centre;
    return weighted_sum(std::array{from, taken}, 1);
}

/// `parts` is not empty.
inline estimate average(std::span<estimate const> parts) {
    return weighted_sum(parts, 1 / static_cast<double>(parts.size()));
}

/// Half the width of the interval that misses the truth with probability `risk`.
inline std::optional<double> margin(estimate const& of, double risk) {
    if (!(of.error > 0)) return of.error;
    return of.error.value_or(0) * student_reach(risk, of.freedom);
}

/// How often noise alone would put an estimate of 0 this far from it.
inline double risk_by_chance(estimate const& of) {
    if (!of.error || of.centre == 0) return 1;
    if (*of.error == 0) return 0;
    return std::exp(student_tails{std::abs(of.centre) / *of.error, of.freedom}.logarithm);
}

} // namespace runsheet::detail
