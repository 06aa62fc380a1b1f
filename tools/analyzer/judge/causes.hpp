#pragma once
// Why a figure moved: which kernels or functions, and whether the body allocates more.
#include "judge/finding.hpp"
#include "model/selection.hpp"

namespace runsheet::detail::analyzer {

/// Fills the row's `causes`, or else its `advice` on how to get them.
void find_causes(finding& row, result_list const& before, result_list const& after);

} // namespace runsheet::detail::analyzer
