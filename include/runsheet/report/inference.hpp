#pragma once
// Estimates with their errors. Callers work in logarithms, where a ratio is a difference.
#include <runsheet/report/statistics.hpp>

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace runsheet::detail::report {

struct estimate {
    double centre = 0;
    std::optional<double> error{}; ///< The standard error; empty where there was one value.
    double freedom = 0;            ///< Degrees of freedom of `error`.
};

/// The mean of the middle 60%, with Yuen's standard error. A few stalls move neither. Empty if
/// there are no values, or a kept one is not finite.
inline std::optional<estimate> trimmed_mean(std::vector<double> values) {
    if (values.empty()) return std::nullopt;
    std::ranges::sort(values);
    std::size_t const cut = values.size() / 5;
    auto const kept = std::span{values}.subspan(cut, values.size() - 2 * cut);
    if (!std::isfinite(kept.front()) || !std::isfinite(kept.back())) return std::nullopt;
    if (kept.size() == 1) return estimate{kept.front()};
    for (double& each : values) each = std::clamp(each, kept.front(), kept.back());
    auto const count = static_cast<double>(kept.size());
    return estimate{mean_of(kept),
                    std::sqrt(squares_of(values, mean_of(values)) / (count * (count - 1))),
                    count - 1};
}

/// The sum of independent estimates times `weight`, with Welch and Satterthwaite's freedom.
inline estimate weighted_sum(std::span<estimate const> parts, double weight) {
    double centre = 0;
    double variance = 0;
    double spread = 0;
    bool known = true;
    for (auto const& each : parts) {
        centre += each.centre;
        known = known && each.error;
        if (!each.error) continue;
        variance += std::pow(*each.error, 2);
        spread += std::pow(*each.error, 4) / each.freedom;
    }
    if (!known) return {centre * weight};
    return {centre * weight, std::sqrt(variance) * weight,
            spread > 0 ? std::max(variance * variance / spread, 1.0) : 1};
}

inline estimate difference(estimate const& from, estimate taken) {
    taken.centre = -taken.centre;
    return weighted_sum(std::vector{from, taken}, 1);
}

/// `parts` is not empty.
inline estimate average(std::span<estimate const> parts) {
    return weighted_sum(parts, 1 / static_cast<double>(parts.size()));
}

/// Half the width of the interval that misses the truth with probability `risk`.
inline std::optional<double> margin(estimate const& of, double risk) {
    if (!of.error || !std::isfinite(*of.error)) return std::nullopt;
    boost::math::students_t const distribution{std::min(of.freedom, 1e9)};
    return *of.error * boost::math::quantile(boost::math::complement(distribution, risk / 2));
}

} // namespace runsheet::detail::report
