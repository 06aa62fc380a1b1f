#pragma once
// From a figure's two levels to its finding: whether they can be compared, by which rules the judge
// is to compare them, and what its answer means for that key.
#include "judge/finding.hpp"
#include "judge/keys.hpp"
#include "judge/level.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// The runs of one side, oldest first, and the context of the last.
struct side_levels {
    std::vector<level> runs{};
    entries const* context = nullptr;
    bool has_one_host = true;

    void add(level run, entries const& its_context) {
        runs.push_back(std::move(run));
        has_one_host = has_one_host && (context == nullptr || value_in(*context, "host") ==
                                                                  value_in(its_context, "host"));
        context = &its_context;
    }
};

/// Its `open` question is still to be decided, or else it says why there is none. Empty where there
/// is nothing to say, as of a device that the body never uses.
std::optional<finding> examine(std::string const& id, wanted_figure const& wanted,
                               side_levels old_side, side_levels new_side,
                               gate_options const& options);

/// Whether noise could give it a false alarm.
inline bool takes_risk(finding const& row) { return row.open && !row.is_exact; }

/// Has the judge answer its question, if it has one. `risk` is that of a false alarm.
void decide(finding& row, double risk);

/// Whether the share of runs that were lost rose by one in `parts` of the runs, or more.
/// For a rise of one in two, chance is no excuse.
bool is_lost_more(std::size_t old_lost, std::size_t old_runs, std::size_t new_lost,
                  std::size_t new_runs, std::size_t parts);

/// Such as `0 of 5 old runs and 4 of 5 new ones`.
std::string shares_text(std::size_t old_lost, std::size_t old_runs, std::size_t new_lost,
                        std::size_t new_runs);

} // namespace runsheet::detail::analyzer
