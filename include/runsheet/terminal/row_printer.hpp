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
    std::size_t least_width = 7; ///< Room for the cells of later rows.
};

/// A row with other headings, or one that needs a further or a wider column, gets a new header.
class row_printer {
public:
    /// What does not fit in `line_width` follows its row, as headings and values.
    row_printer(std::string name_heading, std::size_t name_width, std::size_t line_width)
        : name_heading_{std::move(name_heading)},
          name_width_{std::max(std::min(name_width, line_width / 2), name_heading_.size())},
          line_width_{line_width} {}

    /// The lines to print. The last cell is not aligned, and `marks` follow it.
    std::string add(std::string const& name, std::vector<shown_value> const& cells,
                    std::string const& marks) {
        std::string text;
        if (make_room(cells)) {
            text = any_printed_ ? "\n" : "";
            append(text, {aligned(name_heading_, cells, &shown_value::heading), "\n"});
        }
        any_printed_ = true;
        bool const name_fits = text_width(name) <= name_width_;
        if (!name_fits) append(text, {name, "\n"});
        std::string line = aligned(name_fits ? name : "", cells, &shown_value::text);
        for (std::size_t i = fitting(); i < cells.size(); ++i) {
            if (widths_[i] == 0) continue;
            std::string const pair = concat({"  ", cells[i].heading, " ", cells[i].text});
            if (i == fitting() || text_width(line + pair) > line_width_)
                append(text, {std::exchange(line, "  "), "\n"});
            line += pair;
        }
        return concat({text, line, marks, "\n"});
    }

    /// A row that has a word in place of its cells.
    std::string add(std::string const& name, std::string const& word, std::string const& marks) {
        any_printed_ = true;
        return concat({padded(name), "  ", word, marks, "\n"});
    }

    [[nodiscard]] bool any_printed() const { return any_printed_; }

private:
    /// True if the columns have changed. One that is left out has the width 0.
    bool make_room(std::vector<shown_value> const& cells) {
        bool changed = !std::ranges::equal(headings_, cells, {}, {}, &shown_value::heading);
        if (changed) {
            headings_.clear();
            for (auto const& one : cells) headings_.push_back(one.heading);
            widths_.assign(cells.size(), 0);
        }
        for (std::size_t i = 0; i < cells.size(); ++i) {
            std::size_t const needed = text_width(cells[i].text);
            bool const suffices = widths_[i] == 0 ? !cells[i].worth_a_column
                                                  : needed <= widths_[i] || i + 1 == cells.size();
            if (suffices) continue;
            widths_[i] = std::max({text_width(cells[i].heading), needed + 1, cells[i].least_width});
            changed = true;
        }
        return changed;
    }

    /// How many columns the first line of a row has.
    [[nodiscard]] std::size_t fitting() const {
        std::size_t used = name_width_;
        for (std::size_t i = 0; i < widths_.size(); ++i) {
            used += widths_[i] == 0 ? 0 : widths_[i] + 2;
            if (used > line_width_) return i;
        }
        return widths_.size();
    }

    [[nodiscard]] std::string padded(std::string name) const {
        return name.append(name_width_ - std::min(name_width_, text_width(name)), ' ');
    }

    [[nodiscard]] std::string aligned(std::string const& name,
                                      std::vector<shown_value> const& cells,
                                      std::string shown_value::* part) const {
        std::string line = padded(name);
        for (std::size_t i = 0, count = fitting(); i < count; ++i) {
            if (widths_[i] == 0) continue;
            std::string const& text = cells[i].*part;
            line.append(i + 1 == cells.size() ? 2 : 2 + widths_[i] - text_width(text), ' ') += text;
        }
        return line;
    }

    std::string name_heading_;
    std::size_t name_width_;
    std::size_t line_width_;
    std::vector<std::string> headings_;
    std::vector<std::size_t> widths_;
    bool any_printed_ = false;
};

} // namespace runsheet::detail
