#pragma once
// Figures that describe one set of samples.
#include <runsheet/results/metric.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace runsheet::detail::analyzer {

/// Interpolates at (n - 1) * `share`, as NumPy does. `sorted` is not empty.
double quantile(std::span<double const> sorted, double share);

/// The wider sum makes the mean of equal values that very value. `values` is not empty.
double mean_of(std::span<double const> values);

/// The sum of squared distances from `mean`.
double squares_of(std::span<double const> values, double mean);

figures summarise(std::vector<double> values);

inline figures summary_of(metric const& key) {
    return key.reported ? *key.reported : summarise(key.known());
}

} // namespace runsheet::detail::analyzer
