#pragma once

// The rows of a table of results, and the notes that end it.

#include <runsheet/results/table_row.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/terminal/printable.hpp>
#include <runsheet/terminal/row_printer.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail {

/// `earlier` is by an earlier process of the run, and what is `unfinished` has rounds to come.
enum class row_age : std::uint8_t { fresh, earlier, unfinished };

/// Texts that are each said once, however many experiments they are about.
class said_once {
public:
    struct entry {
        std::string text;
        std::string first_id;
        std::size_t others = 0;

        [[nodiscard]] std::string ids() const {
            return others == 0 ? first_id : concat({first_id, " and ", others, " more"});
        }
    };

    /// Returns the text's number, from 1.
    std::size_t add(std::string const& text, std::string const& id) {
        std::size_t& number = numbers_[text];
        if (number != 0) {
            ++entries_[number - 1].others;
            return number;
        }
        entries_.push_back({text, printable(id)});
        return number = entries_.size();
    }

    [[nodiscard]] std::vector<entry> const& entries() const { return entries_; }

private:
    std::map<std::string, std::size_t> numbers_;
    std::vector<entry> entries_;
};

/// Turns results into rows as they come, and keeps what is to be said after the last.
class summary {
public:
    summary(std::size_t id_width, std::size_t line_width)
        : rows_{"experiment", id_width, line_width} {}

    void foresee(table_row const& row) { rows_.foresee(row.cells); }
    [[nodiscard]] bool has_header() const { return rows_.has_header(); }

    /// Returns the lines to print. A row is marked with the numbers of its notes.
    std::string add(result const& of, table_row const& row, row_age age = row_age::fresh) {
        std::string marks;
        for (auto const& sentence : row.notes)
            append(marks, {marks.empty() ? "  [" : ",", notes_.add(printable(sentence), of.id)});
        if (!marks.empty()) marks += ']';
        if (age != row_age::unfinished) ++counts_.at(static_cast<std::size_t>(of.how));
        earlier_ += age == row_age::earlier ? 1 : 0;
        if (of.how != status::ok) {
            add_problem(of, age);
            return rows_.add(printable(of.id), name_of(of.how), marks);
        }
        if (row.cells.empty()) return {};
        return concat({rows_.add(printable(of.id), row.cells, marks), lines_below(row.below)});
    }

    [[nodiscard]] bool any_failed() const { return any_failed_; }

    /// What follows the rows. `findings` are whole lines that come first.
    [[nodiscard]] std::string notes(std::string_view findings = {}) const {
        std::string text = concat({rows_.any_printed() ? "\n" : "", findings});
        std::size_t number = 0;
        for (auto const& note : notes_.entries())
            append(text, {"[", ++number, "] ", note.text, " [", note.ids(), "]\n"});
        for (std::size_t how = 0; how < problems_.size(); ++how) {
            for (auto const& problem : problems_[how].entries()) {
                append(text, {enumerator_name(static_cast<status>(how)), ": ", problem.ids(), ": ",
                              problem.text});
            }
        }
        return text;
    }

    /// The last line of a run.
    [[nodiscard]] std::string ending(std::string const& run, std::string const& path) const {
        std::string text;
        for (std::size_t how = 0; how < counts_.size(); ++how) {
            if (counts_[how] == 0) continue;
            append(text, {text.empty() ? "" : ", ", counts_[how], " ",
                          enumerator_name(static_cast<status>(how))});
        }
        if (earlier_ != 0) append(text, {" (", earlier_, " done earlier)"});
        if (text.empty()) return "No experiment finished.\n";
        return concat({text, ". Run ", run, " is in ", printable(path), "\n"});
    }

private:
    static constexpr std::size_t statuses = mp::mp_size<enumerators_in<status>>::value;

    static std::string lines_below(by_name<std::string> const& parts) {
        std::size_t width = 0;
        for (auto const& [name, amount] : parts)
            width = std::max(width, text_width(name) + text_width(amount));
        std::string lines;
        for (auto const& [name, amount] : parts) {
            std::string const gap(2 + width - text_width(name) - text_width(amount), ' ');
            append(lines, {"    ", name, gap, amount, "\n"});
        }
        return lines;
    }

    /// A traceback's first line and its end. The sheet has all of it.
    static std::string shortened(std::string_view error) {
        auto cut = error.size();
        for (int lines = 0; lines < 12 && cut != 0 && cut != std::string::npos; ++lines)
            cut = error.rfind('\n', cut - 1);
        auto const first = error.find('\n');
        if (cut == std::string::npos || cut <= first) return concat({error});
        return concat({error.substr(0, first), "\n...", error.substr(cut)});
    }

    void add_problem(result const& of, row_age age) {
        any_failed_ = any_failed_ || is_failure(of.how);
        std::string const cause =
            concat({age == row_age::earlier && is_failure(of.how)
                        ? "earlier in this run; --retry-failed runs it again\n  "
                        : "",
                    printable_lines(shortened(of.error), "  ")});
        std::string last_lines;
        std::string_view rest = of.output;
        for (int lines = 0; !rest.empty() && lines < 5; ++lines) {
            if (rest.ends_with('\n')) rest.remove_suffix(1);
            std::size_t const start = rest.rfind('\n') + 1;
            last_lines = concat({"  | ", printable(rest.substr(start, 200)), "\n", last_lines});
            rest = rest.substr(0, start);
        }
        problems_.at(static_cast<std::size_t>(of.how)).add(cause + last_lines, of.id);
    }

    row_printer rows_;
    said_once notes_;
    std::array<said_once, statuses> problems_;
    std::array<std::size_t, statuses> counts_{};
    std::size_t earlier_ = 0;
    bool any_failed_ = false;
};

} // namespace runsheet::detail
