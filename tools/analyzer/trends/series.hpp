#pragma once
// Where one figure changed over the runs of one machine. This proposes the places, and the judge
// says of each what it would say in a comparison.
#include "judge/conditions.hpp"
#include "judge/examine.hpp"

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// What is kept of one result, besides its figures.
struct run_origin {
    std::size_t run;
    std::size_t machine;
    std::string commit;
    entries const* context;
    work_amounts work;
    conditions state;
    std::string failure; ///< Its cause, if it failed.
};

/// One run of a series. Its level has no draws if the run failed, or has no whole figure.
struct series_point {
    run_origin const* origin;
    level const* figure;
};

struct series_change {
    finding found;
    std::size_t before; ///< The last point at the old level, or for a creep its first.
    std::size_t first;
    std::size_t last;             ///< That of `first`, but for a creep.
    std::optional<double> risk{}; ///< That noise alone would give it somewhere in the series.
};

/// In order. The first point has draws. `lost` counts those without any that get no change.
std::vector<series_change> changes_in(std::span<series_point const> points, std::string const& id,
                                      wanted_figure const& wanted, gate_options const& options,
                                      std::size_t& lost);

} // namespace runsheet::detail::analyzer
