#pragma once
// Proposes where a series of figures stepped or crept.
#include <cstddef>
#include <span>
#include <vector>

namespace runsheet::detail::analyzer {

/// Fewer cannot show a new level that lasts.
inline constexpr std::size_t fewest_values = 5;

/// The values from `first` up to `end` are at a new level, or for a creep are on their way there.
struct change_point {
    std::size_t earlier; ///< Where the values at the old level begin.
    std::size_t first;
    std::size_t end;
    bool is_creep;
    double old_level;
    double new_level;
    double risk; ///< That noise alone would give such a change somewhere in the series.
};

/// In order. A difference of values must be a relative change, as that of logarithms is. Only
/// changes past `least` and within `risk` count.
std::vector<change_point> find_change_points(std::span<double const> values, double least,
                                             double risk);

} // namespace runsheet::detail::analyzer
