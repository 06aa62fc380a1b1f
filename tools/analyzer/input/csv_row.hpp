#pragma once
// One line of a CSV file, as a tool or a spreadsheet writes it.
#include "input/limits.hpp"

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail::analyzer {

/// The cells, without their quotes or the blanks around them. A cell does not span lines.
inline std::vector<std::string> csv_cells(std::string_view line, char separator) {
    std::vector<std::string> cells(1);
    bool is_quoted = false;
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (line[at] == '"') {
            if (!is_quoted && at != 0 && line[at - 1] == '"') cells.back() += '"';
            is_quoted = !is_quoted;
        } else if (line[at] != separator || is_quoted) {
            cells.back() += line[at];
        } else if (cells.emplace_back(); cells.size() > most_keys) {
            break;
        }
    }
    constexpr std::string_view blank{" \t\0\x1A", 4};
    for (auto& text : cells) {
        text.erase(text.find_last_not_of(blank) + 1);
        text.erase(0, text.find_first_not_of(blank));
    }
    return cells;
}

} // namespace runsheet::detail::analyzer
