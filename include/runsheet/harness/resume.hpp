#pragma once

// Decides whether to go on with an earlier run or to start a new one.

#include <runsheet/harness/experiments.hpp>
#include <runsheet/harness/journal.hpp>
#include <runsheet/harness/options.hpp>
#include <runsheet/harness/round.hpp>
#include <runsheet/harness/run_locks.hpp>
#include <runsheet/metrics/cut_off.hpp>
#include <runsheet/record/events.hpp>
#include <runsheet/record/run_id.hpp>
#include <runsheet/results/scan.hpp>
#include <runsheet/terminal/console.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace runsheet::detail {

/// Which run this invocation belongs to, and what that has done already.
class run_plan {
public:
    /// Claims its run until destroyed, and says what is unusual about the choice. Throws if
    /// `--run-id` names one that cannot be joined.
    run_plan(options const& flags, fingerprint const& of, std::vector<experiment> const& chosen)
        : flags_{&flags}, chosen_{&chosen}, fingerprint_{of.text()}, locks_{flags, chosen},
          saved_{flags, of}, states_(chosen.size()) {
        for (auto const& which : chosen) positions_[as_utf8(which.id)] = position_of(which);
        if (flags.run_id) {
            join(*flags.run_id);
        } else if (!resume_latest()) {
            if (flags.retry_failed) {
                remark(run_.empty() ? "no earlier run has this build, these inputs and these "
                                      "options, so this is a new run"
                                    : "the last run has nothing to retry, so this is a new run");
            }
            for (auto& known : states_) known = {};
            run_ = new_run_id();
            static_cast<void>(locks_.claim(run_));
        }
        if (broken_.ends_the_file || (broken_.count != 0 && resumed())) {
            remark(concat({"warning: ignoring ", broken_.count, " damaged or foreign ",
                           broken_.count == 1 ? "line" : "lines", " in ", flags.results_path(),
                           ", the last at line ", broken_.last}));
        }
    }

    [[nodiscard]] std::string const& run() const { return run_; }

    [[nodiscard]] bool resumed() const {
        return std::ranges::any_of(states_,
                                   [](auto const& known) { return known.how || known.begun; });
    }

    /// Among the chosen experiments.
    [[nodiscard]] std::size_t position_of(experiment const& which) const {
        return static_cast<std::size_t>(&which - chosen_->data());
    }

    [[nodiscard]] bool is_left(experiment const& which) const {
        return states_[position_of(which)].is_left;
    }

    /// How many experiments are still to run.
    [[nodiscard]] std::size_t left() const {
        return static_cast<std::size_t>(std::ranges::count(states_, true, &progress::is_left));
    }

    /// The rounds so far of an experiment that has some, and no result yet. Otherwise null.
    [[nodiscard]] result const* begun(experiment const& which) const {
        auto const& so_far = states_[position_of(which)].begun;
        return so_far && !so_far->rounds.empty() ? so_far.get() : nullptr;
    }

    /// Reads the result of each experiment that need not run again.
    void each_done(callback<void(experiment const&, result&)> const& visit) {
        if (left() == states_.size()) return;
        scan_results(flags_->results_path(), [&](found_line const& line) {
            progress* const known = state_for(line);
            if (known == nullptr || known->is_left || known->checksum != line.checksum ||
                !line.is_intact())
                return true;
            known->checksum.clear(); // The file may have the line twice.
            result earlier = line.read();
            visit((*chosen_)[static_cast<std::size_t>(known - states_.data())], earlier);
            return true;
        });
    }

    /// The rounds that `which` has had, or else a new attempt at it. It lasts until `finish`.
    result& rounds_of(experiment const& which) {
        auto& so_far = states_[position_of(which)].begun;
        if (so_far) return *so_far;
        so_far = std::make_unique<result>();
        ++open_;
        begin_attempt(*so_far, run_, latest_attempt_);
        latest_attempt_ = attempt_number(*so_far);
        so_far->progress.planned_rounds = flags_->processes.value_or(0);
        return *so_far;
    }

    /// Adds a round, and keeps it on disk unless it ends the experiment.
    void add_round(experiment const& which, result& round) {
        result& all = rounds_of(which);
        round.run = run_;
        round.id = which.id;
        round.attempt = all.attempt;
        round.timestamp = all.timestamp;
        round.progress.earlier_rounds = all.rounds.size();
        round.progress.saved = microseconds_now();
        merge(all, round);
        if (!has_ended(all)) saved_.add(round);
    }

    /// Says of a result that it is of this run.
    void sign(result& whole) const {
        whole.fingerprint = fingerprint_;
        whole.replaces_damaged = broken_.count != 0;
    }

    /// Call before the first round. A round that was cut off is taken again, so the events that it
    /// logged must not count.
    void clear_up() const {
        saved_.remove_outdated();
        for (auto const& which : *chosen_) {
            if (result const* const so_far = begun(which)) cut_off(which, so_far->progress.saved);
        }
    }

    /// Says that the events which its attempt has logged `since` then do not count.
    void cut_off(experiment const& which, std::int64_t since) const {
        auto const has_events = [&](std::string const& name) {
            return name.ends_with(".jsonl") && name != flags_->output_basename;
        };
        if (std::ranges::none_of(names_in(flags_->output_dirname), has_events)) return;
        event_redirection const logging{
            {.directory = flags_->output_dirname,
             .run = run_,
             .experiment = which.id,
             .attempt = attempt_number(*states_[position_of(which)].begun),
             .results_name = flags_->output_basename}};
        write_event<cut_off_table>(CutOff{CutOff::moment{std::chrono::microseconds{since}}});
    }

    /// Call once its result is in the file.
    void finish(experiment const& which) {
        states_[position_of(which)] = {.is_left = false};
        if (--open_ == 0) saved_.remove(run_);
    }

private:
    /// Of one experiment in this run.
    struct progress {
        bool is_left = true;
        std::optional<status> how{}; ///< Of its latest line that is intact, as is the checksum.
        std::string checksum{};
        std::int64_t latest_ended = 0; ///< What replaces a damaged line is an attempt of its own.
        bool has_other_fingerprint = false;
        std::unique_ptr<result> begun{};
    };

    /// Null for a line of another run or experiment.
    progress* state_for(found_line const& line) {
        auto const found = line.run == run_ ? positions_.find(line.id) : positions_.end();
        return found != positions_.end() ? &states_[found->second] : nullptr;
    }

    /// Rounds count only in an unbroken row, and only while their attempt has no result.
    void restore_round(found_line const& line) {
        latest_attempt_ = std::max(latest_attempt_, line.attempt);
        progress* const known = state_for(line);
        if (known == nullptr || line.attempt <= known->latest_ended) return;
        result const round = line.read();
        if (round.progress.earlier_rounds == 0) {
            known->begun = std::make_unique<result>();
            known->begun->run = run_;
            known->begun->attempt = line.attempt;
            known->begun->timestamp = round.timestamp;
        }
        if (!known->begun || attempt_number(*known->begun) != line.attempt ||
            known->begun->rounds.size() != round.progress.earlier_rounds)
            return;
        merge(*known->begun, round);
        known->begun->progress.saved = round.progress.saved;
    }

    /// Call with the run claimed, so that nobody adds to it meanwhile.
    void load(std::string const& run) {
        run_ = run;
        broken_ = scan_results(flags_->results_path(), [&](found_line const& line) {
            latest_attempt_ = std::max(latest_attempt_, line.attempt);
            progress* const known = state_for(line);
            if (line.fingerprint != fingerprint_) {
                if (known != nullptr) known->has_other_fingerprint = true;
                return true;
            }
            if (known != nullptr) known->latest_ended = std::max(known->latest_ended, line.attempt);
            if (line.run == run_ && !line.is_intact()) return false;
            if (known != nullptr) known->how = line.how, known->checksum = line.checksum;
            return true;
        });
        saved_.each_round([&](found_line const& line) { restore_round(line); });
        for (auto& known : states_) {
            open_ += known.begun ? 1U : 0U;
            known.is_left =
                !known.how || known.begun || (flags_->retry_failed && is_failure(*known.how));
        }
    }

    bool resume_latest() {
        std::string latest;
        std::int64_t began = 0;
        broken_ = scan_results(flags_->results_path(), [&](found_line const& line) {
            latest_attempt_ = std::max(latest_attempt_, line.attempt);
            if (line.fingerprint == fingerprint_) latest = line.run, began = line.attempt;
            return true;
        });
        saved_.each_round([&](found_line const& line) {
            latest_attempt_ = std::max(latest_attempt_, line.attempt);
            if (line.attempt > began) latest = line.run, began = line.attempt;
        });
        if (latest.empty() || flags_->no_resume) return false;
        if (auto const claimed = locks_.claim(latest); !claimed.value_or(false)) {
            remark(
                concat({"run ", latest,
                        claimed ? " is still running"
                                : " may still be running, for all that this file system can tell",
                        ", so this is a new run"}));
            return false;
        }
        load(latest);
        return resumed() && left() != 0;
    }

    void join(std::string const& run) {
        if (!locks_.claim(run).value_or(true)) {
            fail<std::invalid_argument>({"another process is running these experiments of run ",
                                         run,
                                         "; wait for it, or choose another --run-id or "
                                         "--partition-id"});
        }
        load(run);
        auto const stale = std::ranges::find(states_, true, &progress::has_other_fingerprint);
        if (stale != states_.end()) {
            fail<std::invalid_argument>(
                {"run ", run, " already has results for ",
                 (*chosen_)[static_cast<std::size_t>(stale - states_.begin())].id,
                 " from another build, input or set of options; choose another --run-id"});
        }
        if (flags_->no_resume && resumed())
            fail<std::invalid_argument>(
                {"run ", run, " already has results; choose another --run-id"});
    }

    options const* flags_;
    std::vector<experiment> const* chosen_;
    std::string fingerprint_;
    run_locks locks_;
    journal saved_;
    std::string run_;
    std::vector<progress> states_;
    std::map<std::string, std::size_t> positions_; ///< By the id as a line has it.
    std::size_t open_ = 0;                         ///< How many are begun.
    std::int64_t latest_attempt_ = 0;
    broken_lines broken_;
};

} // namespace runsheet::detail
