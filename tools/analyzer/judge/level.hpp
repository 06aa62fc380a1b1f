#pragma once
// What one side measured of one key, as values that are independent of each other.
#include "model/figure.hpp"
#include "model/inference.hpp"
#include "model/selection.hpp"

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// One value for each process, or for each run. The samples of a process share its memory layout
/// and its moment, so together they are one draw. A draw's error is the scatter within it.
using draws = std::vector<estimate>;

/// Where one key lies on one side of a comparison, as independent draws.
struct level {
    metric const* key = nullptr;
    draws middles{};                ///< Empty if the key was not measured.
    draws means{};                  ///< Empty too if there are no samples to take them of.
    std::vector<double> slowness{}; ///< Of the machine, as `result` has it.
    /// The greatest peak, or a percentile pooled, over all draws.
    std::optional<double> tail{};
    double calls = 0; ///< Of the body, in all samples; 0 if that is not known.

    [[nodiscard]] std::optional<double> value() const;
};

/// The figure that stands for some draws: a geometric mean, unless one is zero or below.
double typical(draws const& of, taking part);

/// A draw for each round, of the `key_for` that name.
level level_of(result const& of, std::string const& name);

/// A draw for each run that measured the key in full.
level level_over(result_list const& runs, std::string const& name);

/// Both sides, with a draw for each run. Fewer than three runs say too little of their scatter, and
/// then their rounds are the draws.
std::pair<level, level> levels_over(result_list const& before, result_list const& after,
                                    std::string const& name);

/// With each draw's mean for its middle. Counts are taken so, since the middle of a rare one is 0.
level by_means(level of);

/// The runs of both sides that speak for a figure. Neither side is left empty.
std::pair<result_list, result_list> runs_for(std::string const& name, result_list before,
                                             result_list after);

/// The key that marks `key` as a lower bound, if there is one. The clocks and the marks themselves
/// are always whole.
metric const* incomplete_mark(result const& of, metric const& key);

} // namespace runsheet::detail::analyzer
