#pragma once
// `runsheet sheet`: a row for each experiment and run.
#include "tables/sheet_options.hpp"

namespace runsheet::detail::analyzer {

answer make_sheet(input const& from, sheet_options const& options);

} // namespace runsheet::detail::analyzer
