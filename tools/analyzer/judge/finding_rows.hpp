#pragma once
// Findings as the rows of a table: all of their numbers for programs, and what matters for people.
#include "judge/finding.hpp"
#include "output/table.hpp"

#include <vector>

namespace runsheet::detail::analyzer {

/// Such a finding gets no row, unless it was asked for.
inline bool is_equal(finding const& row) {
    return row.asked_as.empty() && !row.lacks_runs && row.outcome == verdict::unchanged &&
           row.old_value == row.new_value && (row.is_exact || row.matters_as == role::declared);
}

/// In Markdown, the rows that call for no attention are folded away.
void add_tables(answer& to, std::vector<finding> const& findings, gate_options const& options);

} // namespace runsheet::detail::analyzer
