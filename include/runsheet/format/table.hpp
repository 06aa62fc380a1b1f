#pragma once
// Text for a terminal: scaled units and aligned columns.
#include <runsheet/format/text_buffer.hpp>
#include <runsheet/format/utf8.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail {

/// `text` on one line, with nothing that a terminal would obey.
inline std::string printable(std::string_view text) {
    std::string clean;
    text_buffer out{clean};
    put_utf8(
        out, text, [](char c) { return c < ' ' || c == 0x7F; },
        [&](char c) { out.put(c == '\n' || c == '\t' ? " " : "?"); });
    out.flush();
    // U+0080 to U+009F are controls too.
    for (auto at = clean.find('\xC2'); at != std::string::npos; at = clean.find('\xC2', at + 1)) {
        if (static_cast<unsigned char>(clean[at + 1]) < 0xA0) clean.replace(at, 2, "?");
    }
    return clean;
}

/// As `printable`, but each line stays one, and those after the first begin with `indent`.
inline std::string printable_lines(std::string_view text, std::string_view indent) {
    auto end = text.find('\n');
    std::string lines = printable(text.substr(0, end)) + '\n';
    for (; end != std::string_view::npos && end + 1 < text.size();) {
        text.remove_prefix(end + 1);
        end = text.find('\n');
        (lines += indent) += printable(text.substr(0, end)) + '\n';
    }
    return lines;
}

inline std::string with_decimals(double value, int decimals) {
    std::array<char, 400> text{};
    auto const written = std::to_chars(text.data(), text.data() + text.size(), value,
                                       std::chars_format::fixed, decimals);
    return {text.data(), written.ptr};
}

inline std::string three_digits(double value) {
    double const size = std::abs(value);
    if (size != 0 && (size < 0.09995 || size >= 1e6)) {
        std::array<char, 32> text{};
        auto const written = std::to_chars(text.data(), text.data() + text.size(), value,
                                           std::chars_format::general, 3);
        return {text.data(), written.ptr};
    }
    return with_decimals(value, size == 0 || size >= 99.95 ? 0
                                : size >= 9.995            ? 1
                                : size >= 0.9995           ? 2
                                                           : 3);
}

/// Such as `24.1 µs`, `64.0 KiB` or `1.20M`. Whole numbers under a million stay exact.
inline std::string scaled(double value, std::string_view unit) {
    auto const in_steps = [](double number, double step, std::span<char const* const> names) {
        for (; names.size() > 1 && std::abs(number) >= step - 0.5; names = names.subspan(1)) {
            number /= step;
        }
        return three_digits(number) + names.front();
    };
    bool const whole = value == std::floor(value);
    if (unit == "s") return in_steps(value * 1e9, 1000, std::array{" ns", " µs", " ms", " s"});
    if (unit.starts_with("bytes") && (unit.size() == 5 || unit[5] == '/')) {
        std::string const rate{unit.substr(5)};
        if (whole && std::abs(value) < 1024) return with_decimals(value, 0) + " B" + rate;
        return in_steps(value, 1024, std::array{" B", " KiB", " MiB", " GiB", " TiB"}) + rate;
    }
    std::string const number = whole && std::abs(value) < 1e6
                                   ? with_decimals(value, 0)
                                   : in_steps(value, 1000, std::array{"", "k", "M", "G", "T"});
    return unit.empty() ? number : number + ' ' + std::string{unit};
}

/// A heading, then one cell for each row.
using table_column = std::vector<std::string>;

/// The first column and those marked in `left` are aligned left, and the others right. Columns that
/// would pass `width` go on in a further block, which repeats the first, or only row numbers if
/// that takes over half the width.
inline std::string render_table(std::vector<table_column> const& table, std::size_t width,
                                std::vector<bool> const& left = {}) {
    auto const length = [](std::string const& text) {
        return static_cast<std::size_t>(std::ranges::count_if(
            text, [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80; }));
    };
    auto const widest = [&](table_column const& cells) {
        return length(*std::ranges::max_element(cells, {}, length));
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
        for (auto& line : lines) line.append(first_width - length(line), ' ');
        for (std::size_t used = first_width; next < table.size(); ++next) {
            std::size_t const needed = 2 + widest(table[next]);
            if (used != first_width && used + needed > width) break;
            used += needed;
            for (std::size_t row = 0; row < lines.size(); ++row) {
                std::size_t const gap = needed - length(table[next][row]);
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

} // namespace runsheet::detail
