#pragma once
// What a comparison does not cover, so that a pass is not taken for more than it is.
#include "judge/finding.hpp"
#include "judge/pairing.hpp"
#include "judge/remarks.hpp"

#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// The warnings that the results themselves carry, each once.
void add_own_warnings(remarks& to, std::vector<result_pair> const& pairs);

/// What a comparison that found no regression may have missed.
std::vector<std::string> coverage_of(std::vector<finding> const& findings,
                                     std::vector<result_pair> const& pairs,
                                     gate_options const& options);

} // namespace runsheet::detail::analyzer
