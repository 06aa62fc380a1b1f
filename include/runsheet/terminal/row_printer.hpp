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

/// One cell of a row.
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
            auto at = std::ranges::find(next, columns_.end(), shown.heading, &column::heading);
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
        std::string line = padded(name_fits ? name : "");
        std::vector<std::string> others;
        auto next = columns_.begin();
        std::size_t edge = name_width_;
        for (auto const& shown : cells) {
            auto const at =
                std::ranges::find(next, columns_.end(), shown.heading, &column::heading);
            if (at != columns_.end()) {
                for (; next <= at; ++next) edge += 2 + next->width;
                end_at(edge, shown.text, line);
            } else if (shown.worth_a_column) {
                others.push_back(concat({"  ", shown.heading, "=", shown.text}));
            }
        }
        for (auto const& other : others) {
            if (text_width(line) + text_width(other) > line_width_)
                append(text, {std::exchange(line, "  "), "\n"});
            line += other;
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
    };

    /// The header, if it is due.
    std::string begin_row() {
        any_printed_ = true;
        if (has_header_ || foreseen_ == 0) return {};
        has_header_ = true;
        std::string line = padded(name_heading_);
        std::size_t edge = name_width_;
        for (auto& wanted : std::exchange(columns_, {})) {
            if (!wanted.is_reserved && 2 * wanted.rows < foreseen_) continue;
            edge += 2 + wanted.width;
            if (edge > line_width_) break;
            end_at(edge, wanted.heading, line);
            columns_.push_back(std::move(wanted));
        }
        return line += '\n';
    }

    /// A text that is too wide takes the room that later cells can spare.
    static void end_at(std::size_t edge, std::string const& text, std::string& line) {
        std::size_t const used = text_width(line) + text_width(text);
        line.append(std::max(edge, used + 2) - used, ' ') += text;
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
