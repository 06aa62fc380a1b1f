#pragma once
// Findings for times, and for whatever else `--key` names that is no count.
#include "judge/finding.hpp"
#include "judge/pairing.hpp"

#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// It is `measured`, and still to be judged, or else says why not.
finding compare_levels(result_pair const& pair, std::string const& name,
                       given_directions const& directions);

/// Findings for the keys that `--key` names, or without it for wall and GPU time, but for those in
/// `counts`. Where a side has several runs, each is one value, so that the error takes in their
/// drift.
std::vector<finding> compare_timings(result_pair const& pair, result_list const& old_runs,
                                     result_list const& new_runs, gate_options const& options,
                                     std::vector<finding> const& counts);

} // namespace runsheet::detail::analyzer
