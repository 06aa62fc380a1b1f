#pragma once
// `runsheet compiles`: the diagnosis of one input, or what changed between two.
#include "compiles/compile_rows.hpp"
#include "input/load_results.hpp"
#include "output/table.hpp"

namespace runsheet::detail::analyzer {

/// `older` may be null. People get a table for each topic, with its first rows; programs get one
/// table with all.
answer show_compiles(compile_rows const* older, compile_rows const& newer, bool for_people);

/// Two paths are the old and the new side, unless they are parts of one run. Throws if nothing of
/// PyTorch's is in one.
answer make_compiles(input const& from, bool for_people);

} // namespace runsheet::detail::analyzer
