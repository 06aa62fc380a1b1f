#pragma once

// The parent's loop: run what is left of a run round by round, and append each result as it comes.

#include <runsheet/harness/fingerprint.hpp>
#include <runsheet/harness/measure_round.hpp>
#include <runsheet/harness/output_watch.hpp>
#include <runsheet/harness/resume.hpp>
#include <runsheet/harness/table/run_table.hpp>
#include <runsheet/harness/variant_rounds.hpp>
#include <runsheet/results/append.hpp>
#include <runsheet/results/machine.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/terminal/console.hpp>
#include <runsheet/terminal/printable.hpp>
#include <runsheet/terminal/progress_bar.hpp>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstddef>
#include <exception>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace runsheet::detail {

inline constexpr int exit_ok = 0;
inline constexpr int exit_experiment_failed = 1;
inline constexpr int exit_cannot_run = 2;

/// One invocation of a suite.
class suite_run {
public:
    /// It makes the folder of `flags` absolute.
    suite_run(suite_definition const& suite, std::vector<experiment> const& chosen, options& flags,
              std::size_t main_call)
        : suite_{&suite}, chosen_{&chosen}, shown_path_{flags.results_path()}, flags_{&flags},
          main_call_{main_call}, fingerprint_{suite, chosen, flags},
          plan_{flags, fingerprint_, chosen}, sets_{variant_sets(chosen)}, table_{chosen, flags} {
        flags.output_dirname = absolute_path(flags.output_dirname);
        if (!plan_.resumed()) return;
        auto const begun = std::ranges::count_if(
            chosen, [&](experiment const& which) { return plan_.begun(which) != nullptr; });
        remark(concat({"resuming run ", plan_.run(), ": ", chosen.size() - plan_.left(), " of ",
                       chosen.size(), " experiments are done",
                       begun == 0 ? "" : concat({", and ", begun, " begun"})}));
    }

    void print_dry_run() const {
        for (auto const& which : *chosen_) {
            if (plan_.is_left(which)) print(stdout, concat({printable(which.id), "\n"}));
        }
        remark(concat({"dry run: ", plan_.left(), " of ", chosen_->size(),
                       " experiments would run and be appended to ", shown_path_}));
    }

    /// Returns the exit status, unless a signal ends the process first.
    int run() {
        create_file(flags_->results_path(), O_RDWR | O_APPEND); // Fail before the first experiment.
        plan_.clear_up();
        std::string stopped_by;
        int signal = 0;
        try {
            signal = run_left();
            if (signal != 0)
                stopped_by = flags_->no_resume
                                 ? "interrupted; leave out --no-resume to resume this run"
                                 : "interrupted; the same command resumes this run";
        } catch (std::exception const& error) {
            stopped_by = error.what();
        }
        lasting_.clear();
        show_unfinished();
        table_.close(plan_.run(), shown_path_, plan_.left() == 0);
        if (!stopped_by.empty()) remark(stopped_by);
        // Dying of the signal tells a calling shell script to stop as well.
        if (signal != 0) std::raise(signal);
        return signal != 0           ? 128 + signal
               : !stopped_by.empty() ? exit_cannot_run
               : table_.any_failed() ? exit_experiment_failed
                                     : exit_ok;
    }

private:
    /// So many experiments, or sets of variants, take their rounds in turn, which spreads each over
    /// time. More would only hold more samples in memory, and results back from the file.
    static constexpr std::size_t largest_group = 32;

    [[nodiscard]] bool is_open(variant_set const& set) const {
        return std::ranges::any_of(set, [&](auto const* which) { return plan_.is_left(*which); });
    }

    void foresee(variant_set const& set) {
        for (auto const* const which : set) {
            if (result const* const so_far = plan_.begun(*which)) table_.foresee(*which, *so_far);
        }
    }

    void show_earlier() {
        std::vector<std::size_t> set_of(chosen_->size());
        for (std::size_t number = 0; number < sets_.size(); ++number) {
            for (auto const* const which : sets_[number])
                set_of[plan_.position_of(*which)] = number;
        }
        for (auto const& set : sets_) foresee(set);
        plan_.each_done([&](experiment const& which, result& earlier) {
            table_.add(sets_[set_of[plan_.position_of(which)]], which, std::move(earlier),
                       row_age::earlier);
        });
        table_.print_released();
    }

    void show_unfinished() {
        for (auto const& set : sets_) {
            for (auto const* const which : set) {
                result const* const so_far = plan_.begun(*which);
                if (so_far == nullptr || has_ended(*so_far)) continue;
                result& shown = plan_.rounds_of(*which);
                shown.id = which->id;
                table_.add(set, *which, std::move(shown), row_age::unfinished);
            }
        }
    }

    /// Returns the signal that cut it short, or 0.
    int run_left() {
        // In process a body cannot be stopped, so there signals keep their usual effect.
        std::optional<interrupts> catching;
        if (!flags_->in_process) catching.emplace();
        show_earlier();
        std::vector<std::size_t> open;
        for (std::size_t number = 0; number < sets_.size(); ++number) {
            if (is_open(sets_[number])) open.push_back(number);
        }
        std::size_t const done = chosen_->size() - plan_.left();
        auto work = static_cast<double>(done);
        for (auto const& which : *chosen_) {
            if (result const* const so_far = plan_.begun(which)) work += share_done(*so_far);
        }
        progress_bar bar{flags_->progress_bar, done, work, chosen_->size()};
        std::size_t const groups = (open.size() + largest_group - 1) / largest_group;
        for (std::size_t number = 0; number < groups; ++number) {
            run_group(std::span{open}
                          .first(open.size() * (number + 1) / groups)
                          .subspan(open.size() * number / groups),
                      bar);
        }
        return signal();
    }

    /// Their rows are printed in their order, whichever ends first.
    void run_group(std::span<std::size_t const> group, progress_bar& bar) {
        for (auto unshown = group.begin(); signal() == 0 && unshown != group.end();) {
            for (std::size_t const set : group) {
                take_rounds(sets_[set], companies_[set], bar);
                for (; unshown != group.end() && !is_open(sets_[*unshown]); ++unshown) {
                    for (std::size_t const other : group) foresee(sets_[other]);
                    table_.release(sets_[*unshown]);
                }
            }
        }
    }

    [[nodiscard]] int signal() const { return flags_->in_process ? 0 : interrupts::received(); }

    /// A round of each. Where they run one after the other, the clock picks the first, since a
    /// fixed order could favour one.
    void take_rounds(variant_set const& set, company& together, progress_bar& bar) {
        auto const turn = latest_turn_ = std::max(microseconds_now(), latest_turn_ + 1);
        std::vector<begun_round> rounds;
        for (std::size_t i = 0; i < set.size(); ++i) {
            experiment const& which = *set[(static_cast<std::size_t>(turn) + i) % set.size()];
            if (plan_.is_left(which)) rounds.push_back({&which, plan_round(set, which)});
        }
        bool const take_turns = rounds.size() > 1 && rounds.size() <= largest_company &&
                                !flags_->in_process && !flags_->one_at_a_time;
        if (take_turns && signal() == 0) begin_together(rounds, together, bar);
        for (auto& round : rounds) {
            round.plan.launched = steady_nanoseconds() - std::llround(round.cost.count() * 1e9);
            if (!take_turns && signal() == 0) begin_alone(round, bar);
            end_round(set, round, turn, bar);
        }
    }

    round_plan plan_round(variant_set const& set, experiment const& which) {
        round_plan next = next_round(plan_.rounds_of(which));
        next.cuda_had_failed = cuda_start_failure(*which.benchmark).has_value();
        next.budget_buys_rounds = set.size() > 1 && !flags_->processes;
        if (next.budget_buys_rounds) next.rounds = usual_rounds;
        if (which.benchmark->costly_rounds == 0) return next;
        if (next.rounds == 0) next.rounds = which.benchmark->costly_rounds;
        next.lasting_folder =
            lasting_.try_emplace(&which, "runsheet-rounds", "").first->second.path();
        return next;
    }

    static void announce(begun_round const& round, progress_bar& bar) {
        bar.begin(round.plan.index == 0
                      ? round.which->id
                      : concat({round.which->id, ", round ", round.plan.index + 1}));
    }

    void begin_alone(begun_round& round, progress_bar& bar) {
        announce(round, bar);
        round.taken = flags_->in_process
                          ? round_here{*suite_, *round.which, *flags_, round.plan}.run()
                          : runner_for(*round.which, bar)(round.plan, {});
    }

    void begin_together(std::vector<begun_round>& rounds, company& together, progress_bar& bar) {
        announce(rounds.front(), bar);
        std::int64_t const began = microseconds_now();
        bool has_logged = false;
        together.run([&](company_try how) {
            if (!how.is_trial && std::exchange(has_logged, true)) {
                for (auto const& round : rounds) plan_.cut_off(*round.which, began);
            }
            return try_rounds(rounds, how, main_call_, *flags_, [&] { return watcher(bar); });
        });
        // The signal may have come before a failure was found to be the company's.
        for (auto& round : rounds) {
            if (signal() != 0 && round.taken && round.taken->how != status::ok) round.taken.reset();
        }
    }

    void end_round(variant_set const& set, begun_round& begun, std::int64_t turn,
                   progress_bar& bar) {
        experiment const& which = *begun.which;
        result& whole = plan_.rounds_of(which);
        auto& round = begun.taken;
        if (round && !complete_round(*round, which, *flags_, begun.plan, runner_for(which, bar)))
            round.reset();
        bar.clear();
        watch_.check();
        if (auto const file = fingerprint_.changed_file()) {
            fail<std::runtime_error>(
                {*file, " changed during the run, so ", which.id,
                 " and what follows would not match earlier results; run again"});
        }
        if (!round) return;
        if (set.size() > 1 && !round->rounds.empty()) round->rounds.front().turn = turn;
        double const share_before = share_done(whole);
        plan_.add_round(which, *round);

        bar.advance(share_done(whole) - share_before, has_ended(whole));
        if (!has_ended(whole)) return;

        name_result(whole, *suite_, which);
        describe_context(whole, which.benchmark->build, !flags_->in_process, *flags_, commit_);
        warn_of_whole(whole, which.benchmark->build);
        plan_.sign(whole);
        append_result(*flags_, whole);
        watch_.note_size();
        table_.add(set, which, std::move(whole), row_age::fresh);
        plan_.finish(which);
        lasting_.erase(&which);
    }

    /// It shows what a child prints, where that was asked for, and else keeps the bar moving.
    [[nodiscard]] callback<void(std::string_view)> watcher(progress_bar& bar) const {
        return [this, &bar, mid_line = false](std::string_view output) mutable {
            if (flags_->print_subprocess && !output.empty()) {
                bar.clear();
                print(stdout, output);
                mid_line = !output.ends_with('\n');
            }
            if (!mid_line) bar.redraw();
        };
    }

    [[nodiscard]] round_runner runner_for(experiment const& which, progress_bar& bar) const {
        return [this, &which, &bar](round_plan const& task, command_change const& adjust) {
            return run_isolated(main_call_, which, *flags_, task, watcher(bar), adjust);
        };
    }

    suite_definition const* suite_;
    std::vector<experiment> const* chosen_;
    std::string shown_path_;
    options const* flags_;
    std::size_t main_call_;
    fingerprint fingerprint_;
    run_plan plan_;
    std::vector<variant_set> sets_;
    std::vector<company> companies_{sets_.size()};
    std::map<experiment const*, work_folder> lasting_;
    run_table table_;
    output_watch watch_{*flags_};
    std::optional<std::string> commit_ = current_commit();
    std::int64_t latest_turn_ = 0;
};

} // namespace runsheet::detail
