#pragma once
// What the two calls of in_process.hpp are made of.
#include "event_layer.hpp"
#include "flags.hpp"
#include "in_process.hpp"

#include <runsheet/harness/run_main.hpp>
#include <runsheet/results/single_sample.hpp>

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// The one experiment that some flags leave of a suite, measured in the caller's process.
class lone_experiment {
public:
    lone_experiment(suite& one, std::vector<std::string> const& words, bool writes)
        : suite_{&definition_of(one)} {
        std::vector<char const*> arguments{"runsheet", "--in-process"};
        for (auto const& word : words) arguments.push_back(word.c_str());
        if (!read_flags_compiled(one, flags_, static_cast<int>(arguments.size()),
                                 arguments.data()) ||
            flags_.list || flags_.dry_run || flags_.retry_failed || flags_.counts_instructions ||
            flags_.counts_allocations)
            throw std::invalid_argument{"listing, retrying and the counting passes need a Suite"};
        auto chosen = select_experiments(*suite_, flags_);
        if (chosen.size() != 1) throw std::invalid_argument{"the flags must leave one experiment"};
        which_ = std::move(chosen.front());
        shown_path_ = flags_.results_path();
        flags_.output_dirname = writes ? absolute_path(flags_.output_dirname) : "";
        if (writes) create_file(flags_.results_path(), O_RDWR | O_APPEND);
        attempt_ = attempt_id::after(writes ? latest_attempt(flags_.results_path()) : 0,
                                     flags_.run_id.value_or(new_run_id()));
    }

    result_report measure() {
        layer_.keep_other_threads_out();
        gathered_rounds rounds{attempt_, 1};
        round_result const round =
            round_here{*suite_, which_, flags_, attempt_, rounds.next_round()}.run();
        rounds.add(round);
        return report(rounds.result(which_.benchmark->build), round.set);
    }

    [[nodiscard]] probe_list probes() const {
        probe_list all = suite_->probes;
        all.insert(all.end(), which_.benchmark->probes.begin(), which_.benchmark->probes.end());
        return all;
    }

    [[nodiscard]] event_target target() const {
        return {flags_.output_dirname,   attempt_.run,          which_.id, attempt_.number,
                event_phase::first_call, flags_.output_basename};
    }

    [[nodiscard]] event_layer& layer() { return layer_; }

    void add_labels(by_name<std::string> const& more) {
        flags_.labels.insert(more.begin(), more.end());
    }

    /// Names the result, and writes it if that was asked for.
    result_report report(outcome result, sample_set const& set) {
        name_result(result, *suite_, which_, attempt_, flags_);
        if (!flags_.output_dirname.empty()) append_result(flags_, result.line);
        result_report told{to_line(result.line), flags_.output_dirname,
                           summary_of_one(result, shown_path_)};
        for (auto const& cell : result.shown) {
            if (cell.worth_a_column) told.cells.emplace_back(cell.heading, cell.text);
        }
        told.cells.insert(told.cells.end(), result.shown_below.begin(), result.shown_below.end());
        told.notes = table_entry::of(result).notes;
        sample_set const counted = set.undisturbed();
        told.times = counted.times();
        for (auto const& key : counted.keys) {
            bool const is_counter = key.describes.combines_as == kind::counter;
            if (auto const figure = key.figure())
                told.figures.emplace_back(key.describes.key,
                                          *figure / (is_counter ? set.iterations_of(key) : 1));
        }
        told.rows = layer_.take_rows();
        return told;
    }

private:
    suite_definition const* suite_;
    options flags_;
    experiment which_{};
    attempt_id attempt_;
    std::string shown_path_;
    event_layer layer_;
};

/// A region whose one sample is taken by that experiment's probes and the clocks.
class probed_region final : public open_region {
public:
    probed_region(suite& one, std::vector<std::string> const& flags, bool writes)
        : experiment_{one, flags, writes} {
        // Within another log, such as a script's, a region that has no files leaves it its rows.
        if (writes || !events().target()) experiment_.layer().log_to(experiment_.target());
        for (auto const& probe : probes_) switches_.push_back(probe.get());
        switches_.insert(switches_.end(), {&cpu_, &wall_});
        sample_.emplace(switches_).start();
    }

    result_report close(std::optional<std::string> const& error,
                        by_name<std::string> const& labels) override {
        outcome result;
        try {
            sample_.value().stop();
        } catch (std::exception const& failure) {
            result.end_as(status::error, failure.what());
        }
        sample_.reset();
        if (error) result.end_as(status::error, *error);

        std::vector<metric_source*> sources{&wall_, &cpu_};
        for (auto const& probe : probes_) sources.push_back(probe.get());
        std::vector<column> described;
        std::vector<reading> readings;
        sample_info info;
        for (auto* const source : sources) {
            described.insert(described.end(), source->keys().begin(), source->keys().end());
            source->collect(readings, info);
        }
        result.line.lost_events = experiment_.layer().lost();
        sample_set const set = single_sample(described, readings, info);
        result.gpus = describe_gpus();
        present(set, result);
        experiment_.add_labels(labels);
        return experiment_.report(std::move(result), set);
    }

private:
    lone_experiment experiment_;
    probe_list probes_ = experiment_.probes();
    erased_probe<wall_probe> wall_{wall_probe{}};
    erased_probe<cpu_probe> cpu_{cpu_probe{}};
    std::vector<probe_switch*> switches_;
    std::optional<probed_sample> sample_;
};

} // namespace runsheet::detail
