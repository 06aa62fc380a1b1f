#pragma once
// What, besides the code, may have moved the numbers between two results.
#include "judge/pairing.hpp"

#include <set>
#include <string>

namespace runsheet::detail::analyzer {

/// Adds no warning that says what one of `warnings` does.
void add_differences(std::set<std::string>& warnings, result_pair const& pair);

} // namespace runsheet::detail::analyzer
