#pragma once
// The middle of some values, and how far they stray from it.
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

/// How many of so many values a middle leaves out at each end. Of fewer than eight it can spare
/// none, or one more draw would make it less sure.
constexpr std::size_t trimmed_of(std::size_t count) { return count < 8 ? 0 : count / 5; }

/// The mean of the middle 60%, which a few disturbed processes do not move. It is geometric, unless
/// a value is zero or below. There is at least one.
[[gnu::noinline]] inline double middle_of(std::vector<double> values) {
    std::ranges::sort(values);
    std::size_t const cut = trimmed_of(values.size());
    double const least = values[cut];
    bool const is_geometric = values.front() > 0;
    double sum = 0;
    for (std::size_t i = cut; i + cut < values.size(); ++i)
        sum += is_geometric ? std::log(values[i] / least) : values[i] - least;
    sum /= static_cast<double>(values.size() - 2 * cut);
    return is_geometric ? least * std::exp(sum) : least + sum;
}

/// How far the farthest round lies from their middle, as a share of that. The fastest and the
/// slowest tenth are left out. It needs two rounds.
inline std::optional<double> noise_between(std::vector<double> rounds) {
    double const middle = rounds.size() < 2 ? 0 : middle_of(rounds);
    if (middle <= 0) return std::nullopt;
    std::ranges::sort(rounds);
    std::size_t const cut = (rounds.size() + 1) / 10;
    return std::max(middle - rounds[cut], rounds[rounds.size() - 1 - cut] - middle) / middle;
}

} // namespace runsheet::detail
