#pragma once
// One result as one flat row, which the sheet and the SQL table `results` share.
#include "model/result.hpp"

#include <string_view>

namespace runsheet::detail::analyzer {

/// The key in a statistic's name; empty if `name` is none.
std::string_view key_in(std::string_view name);

void fill_sheet_row(entries& into, result const& of);

entries sheet_row(result const& of);

} // namespace runsheet::detail::analyzer
