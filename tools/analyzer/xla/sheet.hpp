#pragma once
// `runsheet sheet --compat xla`: the columns and the rules of XLA's result_analyzer.py.
#include "tables/sheet_options.hpp"

#include <vector>

namespace runsheet::detail::analyzer {

/// A key's list as XLA's runner would have written it: the first call, then the samples. Other
/// results choose their own iteration counts, so they are given as repeats of one iteration.
std::vector<double> xla_repeats(result const& of, metric const& key);

/// The setting, or null where it is off.
cell xla_setting(result const& of, char const* name);

answer make_xla_sheet(input const& from, sheet_options const& options);

} // namespace runsheet::detail::analyzer
