#pragma once
// From findings to the table, the summary and the exit status that `compare` and `ab` share.
#include "judge/finding.hpp"
#include "judge/pairing.hpp"
#include "judge/remarks.hpp"
#include "output/table.hpp"

#include <iterator>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

inline constexpr int exit_passed = 0;
inline constexpr int exit_regressed = 1;
inline constexpr int exit_unusable = 2;

/// What fails the gate comes first. `pairs` are the results that the findings rest on.
answer conclude(std::vector<finding> findings, std::vector<result_pair> const& pairs, remarks said,
                gate_options const& options);

} // namespace runsheet::detail::analyzer
