#pragma once
// `runsheet history`: where each experiment changed, over many runs.
#include "judge/finding.hpp"
#include "loading/load_results.hpp"
#include "output/table.hpp"

namespace runsheet::detail::analyzer {

answer make_history(input const& from, gate_options const& options);

} // namespace runsheet::detail::analyzer
