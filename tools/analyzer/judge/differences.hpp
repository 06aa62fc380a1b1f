#pragma once
// What, besides the code, may have moved the numbers between two results.
#include "judge/pairing.hpp"
#include "judge/remarks.hpp"

namespace runsheet::detail::analyzer {

void add_differences(remarks& said, result_pair const& pair);

} // namespace runsheet::detail::analyzer
