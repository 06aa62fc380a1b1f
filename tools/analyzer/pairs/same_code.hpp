#pragma once
// Tells code that has changed from code that only lies elsewhere in memory.
#include "pairs/code_trace.hpp"

namespace runsheet::detail::analyzer {

/// Whether the same instructions ran equally often, at other addresses, and so little else differs
/// that it cannot explain a `change` of that logarithm.
bool only_moved(code_trace const& before, code_trace const& after, double change);

} // namespace runsheet::detail::analyzer
