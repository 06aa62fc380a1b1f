#pragma once

// One experiment in the caller's process, by rounds or as a single call.

#include "event_layer.hpp"
#include "flags.hpp"
#include "in_process.hpp"

#include <runsheet/harness/run_main.hpp>
#include <runsheet/results/lone_result.hpp>

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// A number is for one iteration, and labelled values give each label's mean for one.
inline cell figure_cell(metric const& key, result const& of) {
    if (key.numbers.empty()) return {};
    if (key.is_number()) {
        auto const figure = figure_of(of, key);
        return key.type == value_class::integer ? whole_cell(figure) : real_cell(figure);
    }
    if (key.type != value_class::tally) {
        return plain_figure(key, has(key.traits, trait::marks_incomplete) ||
                                     has(key.traits, trait::marks_disturbed));
    }
    if (std::ranges::all_of(key.cells, [](cell const& sample) { return is_null(sample); }))
        return {};
    label_amounts means;
    for (auto const& one : figures_by_label(key)) means.amounts.emplace_back(one.label, one.mean);
    return means;
}

/// Throws for flags that need other processes.
inline options read_words(suite& all, std::vector<std::string> const& words) {
    std::vector<char const*> arguments{"runsheet", "--in-process"};
    for (auto const& word : words) arguments.push_back(word.c_str());
    options flags;
    if (!read_flags_compiled(all, flags, static_cast<int>(arguments.size()), arguments.data()) ||
        flags.list || flags.dry_run || flags.retry_failed || flags.counts_anything())
        throw std::invalid_argument{"listing, retrying and the counting passes need a Suite"};
    if (!flags.run_id) flags.run_id = new_run_id();
    return flags;
}

class lone_experiment final : public open_region {
public:
    lone_experiment(suite_definition const& suite, options flags, experiment which, bool writes)
        : suite_{&suite}, flags_{std::move(flags)}, which_{std::move(which)},
          lone_{named(), flags_, writes, flags_.run_id} {
        flags_.output_dirname = lone_.flags.output_dirname;
        lone_.whole.progress.planned_rounds = 1;
    }

    [[nodiscard]] result& whole() { return lone_.whole; }

    /// The caller adds it to `whole`. With `samples`, it has so many.
    result take_round(round_plan const& plan, std::optional<std::uint64_t> samples = {}) {
        layer_.keep_other_threads_out();
        if (samples) flags_.repeat = samples;
        return round_here{*suite_, which_, flags_, plan}.run();
    }

    /// Call it once, after the last round.
    result_report finish() {
        warn_of_whole(lone_.whole, which_.benchmark->build);
        auto write = [held = lone_, build = which_.benchmark->build](
                         std::optional<std::string> const& error) mutable {
            if (error && held.whole.how == status::ok) {
                drop_samples(held.whole);
                held.whole.end_as(status::error, *error);
            }
            held.store(build, false);
        };
        lone_.flags.output_dirname.clear();
        result_report told = report();
        told.write = std::move(write);
        return told;
    }

    /// In place of rounds: begins one sample, by the experiment's probes and the clocks.
    void open() {
        // Within another log, such as a script's, a region that has no files leaves it its rows.
        if (!flags_.output_dirname.empty() || !events().target()) layer_.log_to(lone_.target());
        sources_ = {&wall_, &cpu_};
        for (auto const* const probes : {&suite_->probes, &which_.benchmark->probes}) {
            for (auto const& probe : *probes) {
                sources_.push_back(probe.get());
                switches_.push_back(probe.get());
            }
        }
        switches_.insert(switches_.end(), {&cpu_, &wall_});
        lone_.await_call();
        sample_.emplace(switches_).start();
    }

    result_report close(std::optional<std::string> const& error, by_name<std::string> const& labels,
                        result_context const& context) override {
        result round;
        try {
            sample_.value().stop();
        } catch (std::exception const& failure) {
            round.end_as(status::error, failure.what());
        }
        sample_.reset();
        if (error) round.end_as(status::error, *error);
        take_one_call(round, sources_);
        round.lost_events = layer_.lost();
        add_to_context(round, context);
        note_gpus(round, describe_gpus());
        lone_.add_call(std::move(round));
        lone_.flags.labels.insert(labels.begin(), labels.end());
        return report();
    }

private:
    [[nodiscard]] result named() const {
        result made;
        name_result(made, *suite_, which_);
        return made;
    }

    /// Writes the result, if that was asked for.
    result_report report() {
        result_report told{lone_.store(which_.benchmark->build, false), flags_.output_dirname};
        result const& counted = lone_.whole;
        table_row const row{counted};
        for (auto const& shown : row.cells) {
            if (shown.worth_a_column) told.cells.emplace_back(shown.heading, shown.text);
        }
        told.cells.insert(told.cells.end(), row.below.begin(), row.below.end());
        told.notes = row.notes;
        told.times = times_of(counted);
        entries figures;
        for (auto const& key : counted.metrics)
            figures.push_back({key.key, figure_cell(key, counted)});
        told.figures = json_of(as_object{&figures});
        told.summary = lone_.table_with(row);
        told.rows = layer_.take_rows();
        return told;
    }

    suite_definition const* suite_;
    options flags_;
    experiment which_;
    lone_result lone_;
    event_layer layer_;
    erased_probe<wall_probe> wall_{wall_probe{}};
    erased_probe<cpu_probe> cpu_{cpu_probe{}};
    std::vector<metric_source*> sources_;
    std::vector<probe_switch*> switches_;
    std::optional<probed_sample> sample_;
};

} // namespace runsheet::detail
