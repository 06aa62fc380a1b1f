#pragma once
// What a run prints: each row once it is known, with those that an earlier process finished.
#include <runsheet/harness/experiments.hpp>
#include <runsheet/harness/saved_records.hpp>
#include <runsheet/harness/table/growth.hpp>
#include <runsheet/harness/table/speedups.hpp>
#include <runsheet/posix/interrupts.hpp>
#include <runsheet/record/events.hpp>
#include <runsheet/results/summary.hpp>
#include <runsheet/terminal/console.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// Variants wait for each other, and are printed together.
class run_table {
public:
    run_table(std::vector<experiment> const& chosen, options const& flags, fingerprint const& of,
              std::string run)
        : flags_{&flags}, run_{std::move(run)}, saved_{"table", flags, of},
          summary_{widest_id(chosen), table_width(STDOUT_FILENO)} {
        for (auto& entry : saved_.read(run_)) earlier_[entry.id] = std::move(entry);
    }

    /// For an experiment whose result is now in the file.
    void add(variant_set const& set, table_entry entry) {
        try {
            saved_.add(run_, entry, durability::cached);
        } catch (std::system_error const&) { // NOLINT(bugprone-empty-catch): it is only for show
        }
        has_news_ = true;
        hold(set, std::move(entry));
    }

    void add_earlier(variant_set const& set, std::string const& id, status how) {
        table_entry entry = std::move(earlier_[id]);
        if (entry.how != how) entry = {.id = id, .how = how, .error = "the file has the cause"};
        entry.is_earlier = true;
        hold(set, std::move(entry));
    }

    /// For an experiment that has rounds still to come.
    void add_unfinished(variant_set const& set, table_entry entry) {
        entry.how.reset();
        entry.notes = {"unfinished, and so not yet in the file"};
        hold(set, std::move(entry));
    }

    /// Prints what is still held, and the notes. Failures can be retried, and so keep a run open.
    void close(std::string const& shown_path, bool is_whole) {
        while (!held_.empty()) print_set(*held_.begin()->second.first);
        std::string findings = is_whole ? fit_lines() : "";
        if (any_speedup_) findings += speedup_legend;
        if (is_whole && !summary_.any_failed()) saved_.remove(run_);
        saved_.remove_outdated();
        print(stdout, summary_.closing(run_, shown_path, findings));
    }

    [[nodiscard]] bool any_failed() const { return summary_.any_failed(); }

private:
    struct curve {
        std::map<double, double> time_by_size;
        std::optional<std::string> lacks;
    };

    static std::size_t widest_id(std::vector<experiment> const& chosen) {
        std::size_t width = 0;
        for (auto const& which : chosen) width = std::max(width, text_width(printable(which.id)));
        return width;
    }

    void hold(variant_set const& set, table_entry entry) {
        auto& [whose, entries] = held_[set.front()->index];
        whose = &set;
        entries[entry.id] = std::move(entry);
        if (entries.size() == set.size()) print_set(set);
    }

    void print_set(variant_set const& set) {
        auto held = std::move(held_.extract(set.front()->index).mapped().second);
        std::vector<table_entry> entries;
        for (auto const* const which : set) {
            if (!held.contains(which->id)) continue;
            auto const& entry = entries.emplace_back(std::move(held.at(which->id)));
            if (auto const& name = which->benchmark->fit_axis) note_for_fit(*which, *name, entry);
        }
        if (set.front()->benchmark->baseline) {
            bool const has_it = set.front()->is_baseline() && entries.front().id == set.front()->id;
            add_speedups(entries, has_it ? entries.data() : nullptr);
            any_speedup_ = true;
        }
        // The run goes on if nobody reads any more, as after `| head`.
        broken_pipes_ignored const quietly;
        for (auto const& entry : entries) print(stdout, summary_.add(entry));
    }

    void note_for_fit(experiment const& which, std::string const& name, table_entry const& entry) {
        curve& points = to_fit_[{which.id_across(name), name}];
        auto const size =
            number_of(std::ranges::find(which.at, name, &coordinate::axis)->value.typed);
        if (entry.time && size > 0) points.time_by_size[*size] = *entry.time;
        // The sizes that fail are the largest, which decide the curve.
        if (!entry.time && entry.how != status::skipped) points.lacks = which.id;
    }

    /// Also logs each fit, unless this process has added nothing to the run.
    [[nodiscard]] std::string fit_lines() const {
        std::string text;
        for (auto const& [subject, points] : to_fit_) {
            auto const& [id, axis_name] = subject;
            text += printable(id) + ": ";
            if (points.lacks) {
                text += "there is no fit, since " + printable(*points.lacks) + " has no time.\n";
                continue;
            }
            if (points.time_by_size.size() < 3) {
                text += "a fit needs three values of " + printable(axis_name) + ".\n";
                continue;
            }
            auto const fit = fit_growth(axis_name, points.time_by_size);
            if (!fit) {
                text += "no curve fits to within " + with_decimals(100 * poorest_fit, 0) + "%.\n";
                continue;
            }
            text += scaled(fit->coefficient.count(), "s") + " × " + fit->growth;
            if (fit->linear.count() > 0) text += " + " + scaled(fit->linear.count(), "s") + " × n";
            if (fit->constant.count() > 0) text += " + " + scaled(fit->constant.count(), "s");
            text += ", where n is " + printable(axis_name) + ", fits best, with an error of " +
                    with_decimals(100 * fit->error, 1) + "%.\n";
            if (!has_news_) continue;
            event_redirection const logging{{.directory = flags_->output_dirname,
                                             .run = run_,
                                             .experiment = id,
                                             .results_name = flags_->output_basename}};
            write_event<"fits">(*fit);
        }
        return text;
    }

    options const* flags_;
    std::string run_;
    saved_records<table_entry> saved_;
    summary summary_;
    std::map<std::string, table_entry> earlier_;
    /// By the index of a set's first experiment, and then by id.
    std::map<std::size_t, std::pair<variant_set const*, std::map<std::string, table_entry>>> held_;
    std::map<std::pair<std::string, std::string>, curve> to_fit_;
    bool any_speedup_ = false;
    bool has_news_ = false;
};

} // namespace runsheet::detail
