#pragma once
// Gives what an importer has put into one of our schemas the form that reading our files gives.
#include "model/result.hpp"

#include <string>
#include <utility>

namespace runsheet::detail::analyzer {

/// A whole number is an integer, whatever its type.
inline cell as_read(cell value) {
    bool const is_number = number_of(value) && !std::holds_alternative<bool>(value);
    return is_number ? whole_cell(number_of(value)) : std::move(value);
}

/// A row of an event table. `experiment` may be null.
template <schema Row>
event event_of(std::string table, Row const& row, std::string const& run, cell const& experiment) {
    event logged{std::move(table),
                 {{"run", run}, {"experiment", experiment}, {"attempt", {}}, {"phase", {}}}};
    for_each_key(row, [&](std::string_view key, auto const& value) {
        logged.values.push_back({std::string{key}, as_read(cell_of(plain(value)))});
    });
    return logged;
}

} // namespace runsheet::detail::analyzer
