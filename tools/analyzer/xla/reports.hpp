#pragma once
// `runsheet speedup --compat xla`: the four reports of XLA's aggregate.py.
#include "judge/variants.hpp"
#include "loading/load_results.hpp"
#include "output/table.hpp"

namespace runsheet::detail::analyzer {

/// XLA's reports are of one test at a time, which is inference unless `from` chooses.
answer make_xla_speedup(input const& from, speedup_options const& options, bool as_csv);

} // namespace runsheet::detail::analyzer
