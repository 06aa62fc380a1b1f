#pragma once
// Counts that the code decides. Those that never vary are compared exactly.
#include "judge/finding.hpp"
#include "model/selection.hpp"

#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// Findings for the counts that `--key` names, or without it for all. One that is `measured`
/// varies, and is still to be judged.
std::vector<finding> compare_counts(std::string const& id, result_list const& old_runs,
                                    result_list const& new_runs, gate_options const& options);

} // namespace runsheet::detail::analyzer
