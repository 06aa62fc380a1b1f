#pragma once
// The rules that turn evidence into a verdict. docs/regressions.md gives them in words.
#include "judge/finding.hpp"

namespace runsheet::detail::analyzer {

/// A row for `name`, with what the two sides say of that key. One side may lack it. They
/// have shared their traits.
finding finding_for(std::string id, std::string const& name, metric const* before,
                    metric const* after, given_directions const& directions);

/// What any move is, where `zero_is_worst` and one side did none of the work.
std::optional<verdict> move_forced_by(trait traits, bool was_all_zero, bool is_all_zero);

/// For a key that has surely moved.
verdict verdict_of_move(finding const& moved, bool rose);

/// Gives a row that is `measured` its verdict, values and interval. `risk` is that of a false
/// alarm.
void judge(finding& row, double risk, gate_options const& options);

} // namespace runsheet::detail::analyzer
