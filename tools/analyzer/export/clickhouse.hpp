#pragma once
// `runsheet export --to clickhouse`: definitions, rows, and a script that loads them. All of it
// suits ClickHouse 18.16, which has no Bool, Map, DateTime64 or ADD COLUMN IF NOT EXISTS.
#include "output/table.hpp"

#include <cctype>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail::analyzer {

answer export_clickhouse(std::vector<std::string> const& paths, std::string const& folder,
                         std::string_view loader);

} // namespace runsheet::detail::analyzer
