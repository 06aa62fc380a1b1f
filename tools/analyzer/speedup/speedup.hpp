#pragma once
// `runsheet speedup`: each value of an axis against a baseline value.
#include "judge/variants.hpp"
#include "loading/load_results.hpp"
#include "output/table.hpp"

namespace runsheet::detail::analyzer {

answer make_speedup(input const& from, speedup_options const& options);

} // namespace runsheet::detail::analyzer
