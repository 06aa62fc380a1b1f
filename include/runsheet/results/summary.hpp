#pragma once
// The rows of a run's table, and the notes that end it.
#include <runsheet/format/lists.hpp>
#include <runsheet/results/outcome.hpp>
#include <runsheet/results/table_row.hpp>
#include <runsheet/terminal/printable.hpp>
#include <runsheet/terminal/row_printer.hpp>
#include <runsheet/terminal/scaled.hpp>

#include <boost/describe/class.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace runsheet::detail {

/// All that the terminal says of one experiment.
struct table_entry {
    std::string id{};
    std::optional<status> how{}; ///< Empty while it has rounds to come.
    std::string error{};
    std::string output{};
    std::vector<shown_value> cells{};
    by_name<std::string> below{};
    std::vector<std::string> notes{};
    bool has_one_round = false;
    std::optional<double> round_time{};
    std::optional<double> time{};
    std::map<std::int64_t, double> time_by_turn{};
    bool is_earlier = false; ///< An earlier process of this run finished it.

    static table_entry of(outcome const& result) {
        result_line const& line = result.line;
        table_entry entry{line.id,
                          line.status,
                          line.error.value_or(""),
                          line.output.value_or(""),
                          result.shown,
                          result.shown_below,
                          {},
                          line.status == status::ok && !line.noise,
                          result.round_time,
                          result.time,
                          result.time_by_turn};
        for (auto const& keys : result.not_measured) entry.notes.push_back("not measured: " + keys);
        for (auto const& said : line.warnings) entry.notes.push_back("warning: " + said.text);
        return entry;
    }
};
BOOST_DESCRIBE_STRUCT(table_entry, (),
                      (id, how, error, output, cells, below, notes, has_one_round, round_time, time,
                       time_by_turn))

/// Turns entries into rows as they come, and keeps what is to be said after the last.
class summary {
public:
    summary(std::size_t id_width, std::size_t line_width)
        : rows_{"experiment", id_width, line_width} {}

    /// Returns the lines to print. A row is marked with the numbers of its notes.
    std::string add(table_entry const& entry) {
        std::vector<std::string> numbers;
        numbers.reserve(entry.notes.size());
        for (auto const& sentence : entry.notes)
            numbers.push_back(std::to_string(note(sentence, entry.id)));
        std::string const marks = numbers.empty() ? "" : "  [" + joined(numbers, ",") + ']';
        if (entry.how) ++counts_[*entry.how];
        earlier_ += entry.is_earlier ? 1 : 0;
        if (status const how = entry.how.value_or(status::ok); how != status::ok) {
            add_problem(how, entry);
            return rows_.add(printable(entry.id), name_of(how), marks);
        }
        if (entry.cells.empty())
            return entry.is_earlier ? rows_.add(printable(entry.id), "ok", marks) : "";
        any_times_ = true;
        any_gpu_times_ = any_gpu_times_ ||
                         std::ranges::count(entry.cells, l2_heading, &shown_value::heading) != 0;
        one_round_ = one_round_ || entry.has_one_round;
        if (auto const time = entry.round_time)
            shortest_round_ = std::min(*time, shortest_round_.value_or(*time));
        return rows_.add(printable(entry.id), entry.cells, marks) + lines_below(entry.below);
    }

    [[nodiscard]] bool any_failed() const {
        return std::ranges::any_of(counts_,
                                   [](auto const& count) { return is_failure(count.first); });
    }

    /// What follows the rows. `findings` are whole lines, which come first.
    [[nodiscard]] std::string closing(std::string const& run, std::string const& path,
                                      std::string const& findings = {}) const {
        std::string text = (rows_.any_printed() ? "\n" : "") + findings;
        if (any_times_) {
            text += "Medians, with counters per iteration. Noise is how far the rounds, each a "
                    "process, stray from that time";
            text += one_round_ ? "; one round cannot show it.\n" : ".\n";
        }
        if (any_gpu_times_) {
            text += "cuda_busy_time is the time during which the GPU worked: overlap counts once, "
                    "and gaps do not count. --cold-l2 flushes its L2 cache.\n";
        }
        if (shortest_round_) {
            text +=
                "A round timed its body for as little as " + scaled(*shortest_round_, "s") +
                ". A rarer stall, or a body that settles later, needs a larger --time-budget.\n";
        }
        std::vector<std::string> numbered(notes_.size());
        for (auto const& [sentence, about] : notes_) {
            numbered[about.number - 1] =
                '[' + std::to_string(about.number) + "] " + printable(sentence) + " [" +
                printable(about.first_id) +
                (about.count == 1 ? "" : " and " + std::to_string(about.count - 1) + " more") +
                "]\n";
        }
        text += joined(numbered, "") + problems_;
        std::vector<std::string> parts;
        parts.reserve(counts_.size());
        for (auto const& [how, number] : counts_)
            parts.push_back(std::to_string(number) + ' ' + name_of(how));
        std::string counts = joined(parts);
        if (earlier_ != 0) counts += " (" + std::to_string(earlier_) + " done earlier)";
        return text + (counts.empty() ? "No experiment finished" : counts) + ". Run " + run +
               " is in " + printable(path) + '\n';
    }

private:
    /// The experiments that one note is about.
    struct noted {
        std::size_t number;
        std::string first_id;
        std::size_t count = 0;
    };

    static std::string lines_below(by_name<std::string> const& parts) {
        std::size_t width = 0;
        for (auto const& [name, amount] : parts) width = std::max(width, text_width(name + amount));
        std::string lines;
        for (auto const& [name, amount] : parts)
            lines.append("    " + name)
                .append(2 + width - text_width(name + amount), ' ')
                .append(amount) += '\n';
        return lines;
    }

    std::size_t note(std::string const& sentence, std::string const& id) {
        noted& about = notes_.try_emplace(sentence, noted{notes_.size() + 1, id}).first->second;
        ++about.count;
        return about.number;
    }

    /// A traceback's first line and its end. The sheet has all of it.
    static std::string shortened(std::string const& error) {
        auto cut = error.size();
        for (int lines = 0; lines < 12 && cut != 0 && cut != std::string::npos; ++lines)
            cut = error.rfind('\n', cut - 1);
        auto const first = error.find('\n');
        return cut == std::string::npos || cut <= first
                   ? error
                   : error.substr(0, first) + "\n..." + error.substr(cut);
    }

    void add_problem(status how, table_entry const& entry) {
        problems_ += name_of(how) + ": " + printable(entry.id) + ": ";
        if (entry.is_earlier && is_failure(how))
            problems_ += "earlier in this run; --retry-failed runs it again\n  ";
        problems_ += printable_lines(shortened(entry.error), "  ");
        std::vector<std::string> last_lines;
        for (std::string_view rest = entry.output; !rest.empty() && last_lines.size() < 5;) {
            if (rest.ends_with('\n')) rest.remove_suffix(1);
            std::size_t const start = rest.rfind('\n') + 1;
            last_lines.insert(last_lines.begin(), printable(rest.substr(start).substr(0, 200)));
            rest = rest.substr(0, start);
        }
        for (auto const& line : last_lines) problems_ += "  | " + line + '\n';
    }

    row_printer rows_;
    std::map<std::string, noted> notes_;
    std::string problems_;
    std::map<status, std::size_t> counts_;
    std::size_t earlier_ = 0;
    bool any_times_ = false;
    bool any_gpu_times_ = false;
    bool one_round_ = false;
    std::optional<double> shortest_round_;
};

} // namespace runsheet::detail
