#pragma once
// Why a figure moved: which kernels or functions, and whether the body allocates more.
#include "judge/finding.hpp"
#include "model/result.hpp"

namespace runsheet::detail::analyzer {

/// Adds them to the row's note, or else fills its `advice` on how to get them.
void find_causes(finding& row, result_list const& before, result_list const& after);

} // namespace runsheet::detail::analyzer
