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

/// Turns results into rows as they come, and keeps what is to be said after the last.
class summary {
public:
    summary(std::size_t id_width, std::size_t line_width)
        : rows_{"experiment", id_width, line_width} {}

    /// Returns the lines to print. A row is marked with the numbers of its notes.
    std::string add(result const& of, table_row const& row, row_age age = row_age::fresh) {
        std::string marks;
        for (auto const& sentence : row.notes)
            append(marks, {marks.empty() ? "  [" : ",", note(sentence, of.id)});
        if (!marks.empty()) marks += ']';
        if (age != row_age::unfinished) ++counts_.at(static_cast<std::size_t>(of.how));
        earlier_ += age == row_age::earlier ? 1 : 0;
        if (of.how != status::ok) {
            add_problem(of, age);
            return rows_.add(printable(of.id), name_of(of.how), marks);
        }
        if (row.cells.empty()) return {};
        any_times_ = true;
        for (auto const& shown : row.cells) any_gpu_times_ |= shown.heading == l2_heading;
        one_round_ = one_round_ || !noise_of(of);
        return concat({rows_.add(printable(of.id), row.cells, marks), lines_below(row.below)});
    }

    [[nodiscard]] bool any_failed() const { return any_failed_; }

    /// What follows the rows. `findings` are whole lines that come first, and `advice` those that
    /// follow what explains the columns.
    [[nodiscard]] std::string notes(std::string_view findings = {},
                                    std::string_view advice = {}) const {
        std::string text = concat({rows_.any_printed() ? "\n" : "", findings});
        if (any_times_) {
            append(text, {"Means for one iteration. Noise is how far the rounds, each "
                          "a process, stray from that time",
                          one_round_ ? "; one round cannot show it.\n" : ".\n"});
        }
        if (any_gpu_times_) {
            text += "cuda_busy_time is the time during which the GPU worked: overlap counts once, "
                    "and gaps do not count. --cold-l2 flushes its L2 cache.\n";
        }
        text += advice;
        for (std::size_t i = 0; i < notes_.size(); ++i) {
            append(text, {"[", i + 1, "] ", notes_[i]});
            if (repeats_[i] != 0) append(text, {" and ", repeats_[i], " more"});
            text += "]\n";
        }
        return text += problems_;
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
        append(text, {text.empty() ? "No experiment finished" : "", ". Run ", run, " is in ",
                      printable(path), "\n"});
        return text;
    }

private:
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

    /// Returns its number.
    std::size_t note(std::string const& sentence, std::string const& id) {
        std::size_t& number = numbers_[sentence];
        if (number != 0) {
            ++repeats_[number - 1];
            return number;
        }
        notes_.push_back(concat({printable(sentence), " [", printable(id)}));
        repeats_.push_back(0);
        return number = notes_.size();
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
        append(problems_, {enumerator_name(of.how), ": ", printable(of.id), ": ",
                           age == row_age::earlier && is_failure(of.how)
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
        problems_ += last_lines;
    }

    row_printer rows_;
    std::map<std::string, std::size_t> numbers_; ///< Of the notes, from 1.
    std::vector<std::string> notes_;             ///< Each with the first id that it is about.
    std::vector<std::size_t> repeats_;           ///< How many further ids that is.
    std::string problems_;
    std::array<std::size_t, mp::mp_size<enumerators_in<status>>::value> counts_{};
    std::size_t earlier_ = 0;
    bool any_failed_ = false;
    bool any_times_ = false;
    bool any_gpu_times_ = false;
    bool one_round_ = false;
};

} // namespace runsheet::detail
