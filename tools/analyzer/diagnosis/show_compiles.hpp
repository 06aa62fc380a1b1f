#pragma once
// A diagnosis as tables, for `compiles` and the report.
#include "diagnosis/compile_rows.hpp"
#include "output/table.hpp"

namespace runsheet::detail::analyzer {

/// `older` may be null. People get a table for each topic, with its first rows; programs get one
/// table with all.
answer show_compiles(compile_rows const* older, compile_rows const& newer, bool for_people);

} // namespace runsheet::detail::analyzer
