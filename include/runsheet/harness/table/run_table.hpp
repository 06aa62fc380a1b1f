#pragma once

// What a run prints: each row once it is known, with those that an earlier process finished.

#include <runsheet/harness/experiments.hpp>
#include <runsheet/harness/table/fits.hpp>
#include <runsheet/harness/table/speedups.hpp>
#include <runsheet/posix/interrupts.hpp>
#include <runsheet/results/summary.hpp>
#include <runsheet/terminal/console.hpp>

#include <algorithm>
#include <cstddef>
#include <list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// Variants wait for each other, and are printed together.
class run_table {
public:
    run_table(std::vector<experiment> const& chosen, options const& flags)
        : flags_{&flags}, summary_{widest_id(chosen), table_width(STDOUT_FILENO)} {}

    /// `set` is that of `which`.
    void add(variant_set const& set, experiment const& which, result&& of, row_age age) {
        has_news_ = has_news_ || age == row_age::fresh;
        leave_out_disturbed(of);
        // A label of the whole run tells no row from another.
        std::erase_if(of.labels,
                      [&](entry const& label) { return flags_->labels.contains(label.name); });
        held_.push_back({&set, &which, std::move(of), age});
        if (std::ranges::count(held_, &set, &held_row::set) == std::ssize(set)) print_set(set);
    }

    /// Prints what is still held, and the notes.
    void close(std::string const& run, std::string const& shown_path, bool is_whole) {
        while (!held_.empty()) print_set(*held_.front().set);
        event_target const log{.directory = flags_->output_dirname,
                               .run = run,
                               .results_name = flags_->output_basename};
        // A process that has added nothing to the run logs no fit again.
        std::string findings = is_whole ? fits_.lines(has_news_ ? &log : nullptr) : "";
        if (any_speedup_) findings += speedup_legend;
        std::string advice;
        if (shortest_round_) {
            advice =
                concat({"A round timed its body for as little as ", scaled(*shortest_round_, "s"),
                        ". A rarer stall, or a body that settles later, needs a larger "
                        "--time-budget.\n"});
        }
        print(stdout, concat({summary_.notes(findings, advice), summary_.ending(run, shown_path)}));
    }

    [[nodiscard]] bool any_failed() const { return summary_.any_failed(); }

private:
    struct held_row {
        variant_set const* set;
        experiment const* which;
        result of;
        row_age age;
    };

    static std::size_t widest_id(std::vector<experiment> const& chosen) {
        std::size_t width = 0;
        for (auto const& which : chosen) width = std::max(width, text_width(printable(which.id)));
        return width;
    }

    void print_set(variant_set const& set) {
        // The run goes on if nobody reads any more, as after `| head`.
        broken_pipes_ignored const quietly;
        result const* baseline = nullptr;
        for (auto const* const which : set) {
            auto const held = std::ranges::find(held_, which, &held_row::which);
            if (held == held_.end()) continue;
            if (which->is_baseline()) baseline = &held->of;
            print_row(*held, baseline);
        }
        held_.remove_if([&](held_row const& row) { return row.set == &set; });
    }

    void print_row(held_row const& held, result const* baseline) {
        table_row row{held.of};
        if (held.age == row_age::unfinished) {
            row.notes.clear();
            row.notes.emplace_back("unfinished, and so not yet in the file");
        }
        fits_.add(*held.which, held.of);
        any_speedup_ = any_speedup_ || held.which->benchmark->baseline;
        if (!row.cells.empty() && held.which->benchmark->baseline)
            row.cells.insert(row.cells.begin() + 1,
                             {"speedup", speedup_text(baseline, held.of, row), true, 26});
        if (!row.cells.empty() && !flags_->repeat) {
            double const time =
                sum_of(wall_times(held.of)) / static_cast<double>(held.of.rounds.size());
            shortest_round_ = std::min(time, shortest_round_.value_or(time));
        }
        print(stdout, summary_.add(held.of, row, held.age));
    }

    options const* flags_;
    summary summary_;
    std::list<held_row> held_;
    growth_fits fits_;
    /// Seconds of samples in an average round, where the time budget decided that.
    std::optional<double> shortest_round_;
    bool any_speedup_ = false;
    bool has_news_ = false;
};

} // namespace runsheet::detail
