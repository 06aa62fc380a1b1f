#pragma once
// The median of some samples, and how far other processes stray from it.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <optional>
#include <utility>
#include <vector>

namespace runsheet::detail {

inline double sum_of(std::vector<double> const& values) {
    double sum = 0;
    for (double const value : values) sum += value;
    return sum;
}

/// Empty where there are no values, as is the median.
inline std::optional<double> mean(std::vector<double> const& values) {
    if (values.empty()) return std::nullopt;
    return sum_of(values) / static_cast<double>(values.size());
}

[[gnu::noinline]] inline std::optional<double> median(std::vector<double> values) {
    if (values.empty()) return std::nullopt;
    std::ranges::sort(values);
    return values[(values.size() - 1) / 2] / 2 + values[values.size() / 2] / 2;
}

/// Two of the values, between which the true median lies but for `risk`. As order statistics they
/// assume no distribution. Empty if there are too few: six for 5%, and eight for 1%.
inline std::optional<std::pair<double, double>> median_interval(std::vector<double> values,
                                                                double risk) {
    auto const count = static_cast<double>(values.size());
    // The number below the true median is Binomial(count, 1/2). Logarithms keep 2^-count in range.
    std::size_t rank = 0;
    double log_term = -count * std::numbers::ln2;
    double tail = std::exp(log_term);
    while (tail <= risk / 2) {
        ++rank;
        log_term += std::log((count - static_cast<double>(rank - 1)) / static_cast<double>(rank));
        tail += std::exp(log_term);
    }
    if (rank == 0) return std::nullopt;
    std::ranges::sort(values);
    return std::pair{values[rank - 1], values[values.size() - rank]};
}

/// Half the width of the median's 95% interval, as a share of the median. Of one process's samples,
/// it says only when more of them would add little.
inline std::optional<double> median_noise(std::vector<double> const& values) {
    auto const bounds = median_interval(values, 0.05);
    double const middle = median(values).value_or(0);
    if (!bounds || middle <= 0) return std::nullopt;
    return (bounds->second - bounds->first) / 2 / middle;
}

/// How far the median of the farthest round lies from that of all samples, as a share of the
/// latter. The fastest and the slowest tenth of the rounds are left out. It needs two rounds.
inline std::optional<double> noise_between(std::vector<std::vector<double>> const& rounds) {
    std::vector<double> all;
    std::vector<double> medians;
    for (auto const& samples : rounds) {
        all.insert(all.end(), samples.begin(), samples.end());
        if (auto const middle = median(samples)) medians.push_back(*middle);
    }
    double const middle = median(all).value_or(0);
    if (medians.size() < 2 || middle <= 0) return std::nullopt;
    std::ranges::sort(medians);
    std::size_t const cut = (medians.size() + 1) / 10;
    return std::max(middle - medians[cut], medians[medians.size() - 1 - cut] - middle) / middle;
}

} // namespace runsheet::detail
