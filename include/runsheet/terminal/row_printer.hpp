#pragma once
// A table whose rows are printed before the later ones are known.
#include <runsheet/schema/concat.hpp>
#include <runsheet/terminal/text_width.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// One cell of a row. No two have the same heading.
struct shown_value {
    std::string heading{};
    std::string text{};
    bool worth_a_column = true;
    /// If not 0, it gets a column this wide, however few rows have it.
    std::size_t reserved_width = 0;
};

/// It has one header, with the cells that half of the foreseen rows show, as far as they fit in a
/// line. A row's other cells follow it, as `heading=text`.
class row_printer {
public:
    row_printer(std::string name_heading, std::size_t name_width, std::size_t line_width)
        : name_heading_{std::move(name_heading)},
          name_width_{std::max(std::min(name_width, line_width / 2), name_heading_.size())},
          line_width_{line_width} {}

    /// Takes note of a row that is likely to come. That is too late once there is a header.
    void foresee(std::vector<shown_value> const& cells) {
        if (has_header_ || cells.empty()) return;
        ++foreseen_;
        auto next = columns_.begin();
        for (auto const& shown : cells) {
            auto at = column_of(shown, next);
            if (at == columns_.end()) at = columns_.insert(next, {shown.heading});
            at->rows += shown.worth_a_column ? 1 : 0;
            at->is_reserved = shown.reserved_width != 0;
            at->width = std::max({at->width, text_width(shown.heading), text_width(shown.text) + 1,
                                  shown.reserved_width});
            next = at + 1;
        }
    }

    /// The lines to print, which end in `marks`.
    std::string add(std::string const& name, std::vector<shown_value> const& cells,
                    std::string const& marks) {
        if (foreseen_ == 0) foresee(cells);
        std::string text = begin_row();
        bool const name_fits = text_width(name) <= name_width_;
        if (!name_fits) append(text, {name, "\n"});
        std::vector<std::string> others;
        auto next = columns_.begin();
        for (auto const& shown : cells) {
            if (auto const at = column_of(shown, next); at != columns_.end()) {
                at->text = shown.text;
                next = at + 1;
            } else if (shown.worth_a_column) {
                others.push_back(concat({"  ", shown.heading, "=", shown.text}));
            }
        }
        std::string line = take_line(name_fits ? name : "");
        std::size_t used = text_width(line);
        for (auto const& other : others) {
            if (used + text_width(other) > line_width_) {
                append(text, {std::exchange(line, "  "), "\n"});
                used = 2;
            }
            line += other;
            used += text_width(other);
        }
        return concat({text, line, marks, "\n"});
    }

    /// A row that has a word in place of its cells.
    std::string add(std::string const& name, std::string const& word, std::string const& marks) {
        return concat({begin_row(), padded(name), "  ", word, marks, "\n"});
    }

    [[nodiscard]] bool any_printed() const { return any_printed_; }
    [[nodiscard]] bool has_header() const { return has_header_; }

private:
    struct column {
        std::string heading;
        std::size_t width = 7; ///< With room for the cells of later rows.
        std::size_t rows = 0;  ///< The foreseen ones that show it.
        bool is_reserved = false;
        std::string text{}; ///< In the line that is being made.
    };

    using place = std::vector<column>::iterator;

    /// Rows mostly have their cells in one order, so the search begins at `likely`.
    place column_of(shown_value const& shown, place likely) {
        auto const at = std::ranges::find(likely, columns_.end(), shown.heading, &column::heading);
        return at != columns_.end() ? at
                                    : std::ranges::find(columns_, shown.heading, &column::heading);
    }

    /// The header, if it is due.
    std::string begin_row() {
        any_printed_ = true;
        if (has_header_ || foreseen_ == 0) return {};
        has_header_ = true;
        std::size_t edge = name_width_;
        for (auto& wanted : std::exchange(columns_, {})) {
            if (!wanted.is_reserved && 2 * wanted.rows < foreseen_) continue;
            edge += 2 + wanted.width;
            if (edge > line_width_) break;
            wanted.text = wanted.heading;
            columns_.push_back(std::move(wanted));
        }
        return take_line(name_heading_) += '\n';
    }

    /// Of the columns' texts. One that is too wide takes the room that later cells can spare.
    std::string take_line(std::string const& name) {
        std::string line = padded(name);
        std::size_t edge = name_width_, used = name_width_;
        for (auto& filled : columns_) {
            edge += 2 + filled.width;
            if (filled.text.empty()) continue;
            std::size_t const least = used + text_width(filled.text);
            used = std::max(edge, least + 2);
            line.append(used - least, ' ') += std::exchange(filled.text, {});
        }
        return line;
    }

    [[nodiscard]] std::string padded(std::string name) const {
        return name.append(name_width_ - std::min(name_width_, text_width(name)), ' ');
    }

    std::string name_heading_;
    std::size_t name_width_;
    std::size_t line_width_;
    std::vector<column> columns_;
    std::size_t foreseen_ = 0;
    bool has_header_ = false;
    bool any_printed_ = false;
};

} // namespace runsheet::detail
