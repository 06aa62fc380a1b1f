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
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// Variants wait for each other, and are printed together.
class run_table {
public:
    run_table(std::vector<experiment> const& chosen, options const& flags)
        : flags_{&flags}, summary_{widest_id(chosen), table_width(STDOUT_FILENO)} {}

    /// The header is laid out for the experiments that have begun by the time of the first row.
    void foresee(experiment const& which, result const& so_far) {
        if (summary_.has_header()) return;
        table_row row{so_far};
        if (has_speedup(which, row)) add_speedup(row, "");
        summary_.foresee(row);
    }

    /// `set` is that of `which`.
    void add(variant_set const& set, experiment const& which, result&& of, row_age age) {
        has_news_ = has_news_ || age == row_age::fresh;
        leave_out_disturbed(of);
        // A label of the whole run tells no row from another.
        std::erase_if(of.labels,
                      [&](entry const& label) { return flags_->labels.contains(label.name); });
        foresee(which, of);
        held_.push_back({&set, &which, std::move(of), age});
        if (age == row_age::earlier &&
            std::ranges::count(held_, &set, &held_row::set) == std::ssize(set))
            release(set);
    }

    /// Prints a set that has all its rows. The first sets wait for others that shape the header,
    /// unless they are news.
    void release(variant_set const& set) {
        released_.push_back(&set);
        bool const is_news = std::ranges::any_of(held_, [&](held_row const& row) {
            return row.set == &set && row.age == row_age::fresh && row.of.how != status::skipped;
        });
        if (is_news || summary_.has_header() || released_.size() >= most_waiting) print_released();
    }

    void print_released() {
        for (auto const* const set : std::exchange(released_, {})) print_set(*set);
    }

    /// Prints what is still held, and the notes.
    void close(std::string const& run, std::string const& shown_path, bool is_whole) {
        print_released();
        while (!held_.empty()) print_set(*held_.front().set);
        event_target const log{.directory = flags_->output_dirname,
                               .run = run,
                               .results_name = flags_->output_basename};
        // A process that has added nothing to the run logs no fit again.
        std::string const findings = is_whole ? fits_.lines(has_news_ ? &log : nullptr) : "";
        print(stdout, concat({summary_.notes(findings), summary_.ending(run, shown_path)}));
    }

    [[nodiscard]] bool any_failed() const { return summary_.any_failed(); }

private:
    static constexpr std::size_t most_waiting = 32;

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

    static bool has_speedup(experiment const& which, table_row const& row) {
        return !row.cells.empty() && which.benchmark->baseline;
    }

    static void add_speedup(table_row& row, std::string text) {
        row.cells.insert(row.cells.begin() + 1, {"speedup", std::move(text), true, 26});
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
        if (has_speedup(*held.which, row)) add_speedup(row, speedup_text(baseline, held.of, row));
        print(stdout, summary_.add(held.of, row, held.age));
    }

    options const* flags_;
    summary summary_;
    std::list<held_row> held_;
    std::vector<variant_set const*> released_; ///< And not yet printed.
    growth_fits fits_;
    bool has_news_ = false;
};

} // namespace runsheet::detail
