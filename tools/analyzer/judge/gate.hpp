#pragma once
// From findings to the answer that `compare` and `ab` share: the verdict, the rows, and what to do.
#include "judge/finding.hpp"
#include "judge/pairing.hpp"
#include "judge/remarks.hpp"
#include "output/table.hpp"

#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

inline constexpr int exit_passed = 0;
inline constexpr int exit_regressed = 1;
inline constexpr int exit_unusable = 2;
inline constexpr int exit_inconclusive = 3;

/// What to do, and the words after `runsheet` that do it.
struct remedy {
    std::string advice;
    std::vector<std::string> command;
};

/// A pattern that matches only `id`, without its anchors.
std::string literal_pattern(std::string const& id);

/// What fails the gate comes first. `pairs` are the results that the findings rest on. `next`
/// says how to settle what is unsure, should that be needed.
answer conclude(std::vector<finding> findings, std::vector<result_pair> const& pairs, remarks said,
                remedy const& next, gate_options const& options);

} // namespace runsheet::detail::analyzer
