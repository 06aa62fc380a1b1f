#include "output/print_answer.hpp"

#include "output/aligned_columns.hpp"
#include "output/output.hpp"

#include <runsheet/format/csv.hpp>
#include <runsheet/format/dates.hpp>
#include <runsheet/terminal/console.hpp>
#include <runsheet/terminal/printable.hpp>
#include <runsheet/terminal/scaled.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <set>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

/// A column of notes is blank where it is null.
std::string shown_in(table_heading const& column, std::span<shown_cell const> row) {
    return column.as == notation::note && is_null(row[column.slot].value) ? ""
                                                                          : shown(row[column.slot]);
}

/// Text that Markdown shows as it is.
std::string markdown_text(std::string_view text) {
    std::string const clean = printable(text);
    auto const in_word = [&](std::size_t at) {
        return at < clean.size() && std::isalnum(static_cast<unsigned char>(clean[at])) != 0;
    };
    std::string escaped;
    for (std::size_t at = 0; at < clean.size(); ++at) {
        char const c = clean[at];
        bool const starts_link =
            clean.compare(at, 3, "://") == 0 || (c == '.' && escaped.ends_with("www"));
        bool const special = c == '_' ? !in_word(at - 1) || !in_word(at + 1)
                                      : starts_link || std::string_view{"\\`*[]|~$@"}.find(c) !=
                                                           std::string_view::npos;
        escaped += c == '<'   ? "&lt;"
                   : c == '>' ? "&gt;"
                   : c == '&' ? "&amp;"
                              : (special ? "\\" : "") + std::string{c};
    }
    return escaped;
}

void print_markdown(table const& rows, output& out) {
    auto const columns = rows.columns();
    for (auto const& column : columns) out << "| " << markdown_text(column.name) << " ";
    out << "|\n";
    for (auto const& heading : columns) out << (heading.is_aligned_left() ? "| --- " : "| ---: ");
    out << "|\n";
    rows.each_row([&](std::span<shown_cell const> row) {
        for (auto const& shown : columns) out << "| " << markdown_text(shown_in(shown, row)) << " ";
        out << "|\n";
    });
    out << "\n";
}

void print_markdown(answer const& said, output& out) {
    if (!said.headline.empty()) out << "**" << markdown_text(said.headline) << "**\n\n";
    bool const folds = !said.fold_title.empty();
    for (auto const& rows : said.tables) {
        if (folds && &rows == &said.tables.back())
            out << "<details><summary>" << markdown_text(said.fold_title) << "</summary>\n\n";
        if (!rows.columns().empty()) print_markdown(rows, out);
    }
    for (auto const& note : said.notes) out << "- " << markdown_text(note) << "\n";
    if (folds) out << "\n</details>\n";
    if (!said.last_word.empty())
        out << "\n"
            << markdown_text(said.last_word) << "\n\n    " << printable(said.command) << "\n";
}

void print_aligned(answer const& said, output& out) {
    if (!said.headline.empty()) out << printable(said.headline) << "\n\n";
    for (auto const& rows : said.tables) {
        // Off a terminal a row stays one line, for grep.
        if (!rows.columns().empty()) out << aligned_text(rows, table_width(STDOUT_FILENO));
    }
    for (auto const& note : said.notes) out << printable(note) << "\n";
    if (!said.last_word.empty()) out << printable(said.last_word + ' ' + said.command) << "\n";
}

void print_csv(table const& rows, output& out) {
    auto const columns = rows.columns();
    std::string line;
    std::array<char, number_room> text{};
    double last = 0;
    std::string_view digits = "0";
    auto const print_line = [&](auto const& cell_at) __attribute__((flatten)) {
        line.clear();
        text_buffer buffer{line};
        for (auto const& column : columns) {
            if (&column != columns.data()) buffer.put(",");
            shown_cell const& held = cell_at(column);
            if (is_null(held.value)) continue;
            if (!number_of(held.value)) {
                csv_format::put_text(buffer, cell_text(held.value));
            } else if (auto const* const real = std::get_if<double>(&held.value);
                       real != nullptr && held.as != notation::python) {
                // A key that never varies has one number in most of its columns.
                if (std::bit_cast<std::uint64_t>(*real) != std::bit_cast<std::uint64_t>(last))
                    digits = {text.data(), write_number(text.data(), last = *real)};
                buffer.put(digits);
            } else {
                buffer.put(held.as == notation::python ? shown(held) : json_of(held.value));
            }
        }
        buffer.flush();
        // Readers skip a blank line, which would lose a row whose only cell is null.
        out << (line.empty() ? std::string_view{"\"\""} : line) << "\n";
    };
    print_line([](table_heading const& heading) { return shown_cell{heading.name, {}}; });
    rows.each_row([&](std::span<shown_cell const> row) {
        print_line(
            [&](table_heading const& heading) -> shown_cell const& { return row[heading.slot]; });
    });
}

void print_jsonl(table const& rows, output& out) {
    auto const columns = rows.columns();
    std::vector<std::string> keys;
    std::set<std::string> used;
    for (auto const& column : columns) {
        std::string name = column.name;
        for (int use = 2; !used.insert(name).second; ++use)
            name = column.name + '_' + std::to_string(use);
        keys.push_back((keys.empty() ? "{" : ",") + json_of(name) + ':');
    }
    rows.each_row([&](std::span<shown_cell const> row) {
        for (std::size_t i = 0; i < columns.size(); ++i)
            out << keys[i] << json_of(row[columns[i].slot].value);
        out << "}\n";
    });
}

} // namespace

std::string shown(shown_cell const& of) {
    if (is_null(of.value)) return "-";
    auto const number = number_of(of.value);
    if (!number || std::holds_alternative<bool>(of.value) || of.as == notation::exact)
        return printable(cell_text(of.value));
    if (of.as == notation::python) {
        std::string const text = cell_text(of.value);
        return text + (text.find_first_of(".e") == std::string::npos ? ".0" : "");
    }
    if (of.as == notation::ratio) {
        bool const fits = *number == 0 || (*number >= 0.1 && *number < 1e6);
        return fits ? with_decimals(*number, 3) : three_digits(*number);
    }
    return of.as == notation::date ? date_text(*number) : printable(scaled(*number, of.unit));
}

std::string aligned_text(table const& rows, std::size_t width) {
    auto const columns = rows.columns();
    std::vector<table_column> cells;
    std::vector<bool> left;
    for (auto const& column : columns) {
        cells.push_back({printable(column.name)});
        left.push_back(column.is_aligned_left());
    }
    rows.each_row([&](std::span<shown_cell const> row) {
        for (std::size_t i = 0; i < columns.size(); ++i)
            cells[i].push_back(shown_in(columns[i], row));
    });
    return render_table(cells, width, left);
}

void print_answer(answer const& said, output_format format) {
    output out{""};
    if (format == output_format::table) print_aligned(said, out);
    if (format == output_format::markdown) print_markdown(said, out);
    for (auto const& rows : said.tables) {
        if (rows.columns().empty()) continue;
        if (format == output_format::csv) print_csv(rows, out);
        if (format == output_format::jsonl) print_jsonl(rows, out);
    }
    out.commit();
    if (is_for_people(format)) return;
    for (auto const& sentence : said.sentences()) remark(printable(sentence));
}

} // namespace runsheet::detail::analyzer
