#pragma once

// The library's cells, and what only the analyzer does with them.

#include <runsheet/results/cell.hpp>

#include <string>

namespace runsheet::detail::analyzer {

/// An axis value as ids and flags spell it.
inline std::string axis_text(cell const& value) {
    return is_null(value) ? "None" : cell_text(value);
}

/// A number if that is written the same way, so that `007` stays a text.
inline cell number_or_text(std::string const& text) {
    cell const number = parse_cell(text);
    return number_of(number) && cell_text(number) == text ? number : cell{text};
}

/// Without their units, as they are written in JSON.
inline by_name<cell> values_of(entries const& all) {
    by_name<cell> values;
    for (auto const& member : all) values.emplace_back(member.name, member.value);
    return values;
}

} // namespace runsheet::detail::analyzer
