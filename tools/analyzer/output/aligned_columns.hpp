#pragma once
// Aligned columns for a terminal.
#include <runsheet/terminal/text_width.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// A heading, then one cell for each row.
using table_column = std::vector<std::string>;

/// The first column and those marked in `left` are aligned left, and the others right. Columns that
/// would pass `width` go on in a further block, which repeats the first, or only row numbers if
/// that takes over half the width.
inline std::string render_table(std::vector<table_column> const& table, std::size_t width,
                                std::vector<bool> const& left = {}) {
    auto const widest = [&](table_column const& cells) {
        return text_width(*std::ranges::max_element(cells, {}, text_width));
    };
    std::string text;
    table_column names = table.front();
    table_column numbers{"#"};
    for (std::size_t row = 1; row < names.size(); ++row) numbers.push_back(std::to_string(row));
    bool const numbered = widest(names) > width / 2;
    std::size_t const number_width = widest(numbers);
    for (std::size_t row = 0; numbered && row < names.size(); ++row) {
        names[row].insert(0,
                          numbers[row] + std::string(number_width + 1 - numbers[row].size(), ' '));
    }
    for (std::size_t next = 1; next < table.size() || text.empty();) {
        table_column lines = numbered && next != 1 ? numbers : names;
        std::size_t const first_width = widest(lines);
        for (auto& line : lines) line.append(first_width - text_width(line), ' ');
        for (std::size_t used = first_width; next < table.size(); ++next) {
            std::size_t const needed = 2 + widest(table[next]);
            if (used != first_width && used + needed > width) break;
            used += needed;
            for (std::size_t row = 0; row < lines.size(); ++row) {
                std::size_t const gap = needed - text_width(table[next][row]);
                std::size_t const before = next < left.size() && left[next] ? 2 : gap;
                lines[row].append(before, ' ').append(table[next][row]).append(gap - before, ' ');
            }
        }
        for (auto const& line : lines)
            text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
        text += '\n';
    }
    return text;
}

} // namespace runsheet::detail::analyzer
