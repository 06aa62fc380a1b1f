#pragma once
// `runsheet compare`: stored results against stored results.
#include "judge/comparison.hpp"

namespace runsheet::detail::analyzer {

/// With one path, both sides come from it.
answer compare(input const& from, compare_options const& options);

} // namespace runsheet::detail::analyzer
