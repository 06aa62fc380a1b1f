#pragma once
// What the flags of `sheet` choose, whichever columns a sheet has.
#include "loading/load_results.hpp"
#include "output/table.hpp"

#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

void choose_columns(table& rows, std::vector<std::string> const& patterns);

/// The flags of `sheet`.
struct sheet_options {
    std::vector<std::string> columns{};
    bool latest = false;
    bool for_people = false;
};

void each_chosen(input const& from, bool latest, result_consumer const& into);

} // namespace runsheet::detail::analyzer
