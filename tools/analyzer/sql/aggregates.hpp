#pragma once
// The statistics that SQLite lacks: `median(x)`, `percentile(x, 0 to 100)` and `stddev(x)`.
#include "storage/sqlite.hpp"

namespace runsheet::detail::analyzer {

/// They skip NULL, refuse text, and serve as window functions too.
void add_statistics_to(connection const& database);

} // namespace runsheet::detail::analyzer
