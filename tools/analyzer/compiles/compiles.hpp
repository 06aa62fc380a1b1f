#pragma once
// `runsheet compiles`: the diagnosis of one input, or what changed between two.
#include "loading/load_results.hpp"
#include "output/table.hpp"

namespace runsheet::detail::analyzer {

/// Two paths are the old and the new side, unless they are parts of one run. Throws if nothing of
/// PyTorch's is in one.
answer make_compiles(input const& from, bool for_people);

} // namespace runsheet::detail::analyzer
