#pragma once
// Figures that describe one set of samples.
#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

namespace runsheet::detail::report {

/// Each is empty where it is not known.
struct figures {
    std::optional<double> count{};
    std::optional<double> min{};
    std::optional<double> median{};
    std::optional<double> mean{};
    std::optional<double> deviation{}; ///< The sample's, over n - 1.
    std::optional<double> p95{};
    std::optional<double> max{};
};

/// Interpolates at (n - 1) * `share`, as NumPy does. `sorted` is not empty.
inline double quantile(std::span<double const> sorted, double share) {
    double const position = static_cast<double>(sorted.size() - 1) * share;
    auto const below = static_cast<std::size_t>(position);
    double const rest = position - static_cast<double>(below);
    if (rest == 0) return sorted[below];
    if (rest == 0.5) return sorted[below] / 2 + sorted[below + 1] / 2;
    return std::lerp(sorted[below], sorted[below + 1], rest);
}

/// The wider sum makes the mean of equal values that very value. `values` is not empty.
inline double mean_of(std::span<double const> values) {
    long double const sum =
        std::accumulate(values.begin(), values.end(), 0.0L, [&](long double so_far, double each) {
            return so_far + (static_cast<long double>(each) - values.front());
        });
    return static_cast<double>(values.front() + sum / static_cast<long double>(values.size()));
}

/// The sum of squared distances from `mean`.
inline double squares_of(std::span<double const> values, double mean) {
    return std::accumulate(values.begin(), values.end(), 0.0, [&](double so_far, double each) {
        return so_far + (each - mean) * (each - mean);
    });
}

[[gnu::flatten]] inline figures summarise(std::vector<double> values) {
    auto const count = static_cast<double>(values.size());
    if (values.empty()) return {count};
    if (!std::ranges::is_sorted(values))
        boost::sort::pdqsort_branchless(values.begin(), values.end());
    bool const varies = values.front() != values.back();
    double const mean = varies ? mean_of(values) : values.front();
    double const squares = varies ? squares_of(values, mean) : 0;
    return {count,
            values.front(),
            quantile(values, 0.5),
            mean,
            count < 2 ? std::nullopt : std::optional{std::sqrt(squares / (count - 1))},
            quantile(values, 0.95),
            values.back()};
}

} // namespace runsheet::detail::report
