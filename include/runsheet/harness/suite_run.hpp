#pragma once
// The parent's loop: run what is left of a run round by round, and append each result as it comes.
#include <runsheet/harness/counting/counting_process.hpp>
#include <runsheet/harness/fingerprint.hpp>
#include <runsheet/harness/isolation.hpp>
#include <runsheet/harness/output_watch.hpp>
#include <runsheet/harness/resume.hpp>
#include <runsheet/harness/table/run_table.hpp>
#include <runsheet/results/append.hpp>
#include <runsheet/results/machine.hpp>
#include <runsheet/terminal/console.hpp>
#include <runsheet/terminal/printable.hpp>
#include <runsheet/terminal/progress_bar.hpp>

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <exception>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace runsheet::detail {

inline constexpr int exit_ok = 0;
inline constexpr int exit_experiment_failed = 1;
inline constexpr int exit_cannot_run = 2;

/// Says whose result it is, and where it was taken.
inline void name_result(outcome& result, suite_definition const& suite, experiment const& which,
                        attempt_id const& attempt, options const& flags) {
    result.name(attempt, suite.name, which.benchmark->name, which.id);
    for (auto const& [axis, value] : which.at) result.line.axes.emplace_back(axis, value.typed);
    result.line.context =
        describe_context(which.benchmark->build, result.gpus, !flags.in_process, flags);
}

/// One invocation of a suite.
class suite_run {
public:
    suite_run(suite_definition const& suite, std::vector<experiment> const& chosen,
              options const& flags, std::size_t main_call)
        : suite_{&suite}, shown_path_{flags.results_path()}, flags_{flags}, main_call_{main_call},
          total_{chosen.size()}, fingerprint_{suite, chosen, flags},
          plan_{flags, fingerprint_, chosen}, sets_{variant_sets(chosen)},
          table_{chosen, flags_, fingerprint_, plan_.run()}, watch_{flags_} {
        flags_.output_dirname = absolute_path(flags.output_dirname);
        for (auto const& planned : chosen) {
            if (!plan_.done(planned)) left_.insert(&planned);
        }
        for (auto const& text : plan_.remarks()) remark(text);
        if (plan_.resumed()) {
            remark("resuming run " + plan_.run() + ": " + std::to_string(total_ - left_.size()) +
                   " of " + std::to_string(total_) + " experiments are done" +
                   (plan_.begun() == 0 ? "" : ", and " + std::to_string(plan_.begun()) + " begun"));
        }
    }

    void print_dry_run() const {
        for (auto const* const planned : left_) print(stdout, printable(planned->id) + '\n');
        remark("dry run: " + std::to_string(left_.size()) + " of " + std::to_string(total_) +
               " experiments would run and be appended to " + shown_path_);
    }

    /// Returns the exit status, unless a signal ends the process first.
    int run() {
        create_file(flags_.results_path(), O_RDWR | O_APPEND); // Fail before the first experiment.
        plan_.clear_up();
        std::string stopped_by;
        int signal = 0;
        try {
            signal = run_left();
            if (signal != 0)
                stopped_by = flags_.no_resume
                                 ? "interrupted; leave out --no-resume to resume this run"
                                 : "interrupted; the same command resumes this run";
        } catch (std::exception const& error) {
            stopped_by = error.what();
        }
        show_unfinished();
        table_.close(shown_path_, left_.empty());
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
    static constexpr std::uint64_t most_turns = 1000;

    [[nodiscard]] bool is_open(variant_set const& set) const {
        return std::ranges::any_of(set, [&](auto const* which) { return left_.contains(which); });
    }

    /// Returns the signal that cut it short, or 0.
    int run_left() {
        // In process a body cannot be stopped, so there signals keep their usual effect.
        std::optional<interrupts> catching;
        if (!flags_.in_process) catching.emplace();
        std::vector<variant_set const*> open;
        for (auto const& set : sets_) {
            for (auto const* const which : set) {
                if (auto const how = plan_.done(*which)) table_.add_earlier(set, which->id, *how);
            }
            if (is_open(set)) open.push_back(&set);
        }
        std::size_t const done = total_ - left_.size();
        progress_bar bar{flags_.progress_bar, done, static_cast<double>(done) + plan_.work_begun(),
                         total_};
        std::size_t const groups = (open.size() + largest_group - 1) / largest_group;
        for (std::size_t number = 0; number < groups && signal() == 0; ++number) {
            auto const start = [&](std::size_t of) {
                return open.begin() + static_cast<std::ptrdiff_t>(open.size() * of / groups);
            };
            group_.assign(start(number), start(number + 1));
            while (signal() == 0 &&
                   std::ranges::any_of(group_, [&](auto const* set) { return is_open(*set); })) {
                for (auto const* const set : group_) take_turn(*set, bar);
            }
        }
        return signal();
    }

    [[nodiscard]] int signal() const { return flags_.in_process ? 0 : interrupts::received(); }

    /// A round of each. The clock picks the first, since a fixed order could favour one.
    void take_turn(variant_set const& set, progress_bar& bar) {
        auto const turn = latest_turn_ = std::max(microseconds_now(), latest_turn_ + 1);
        for (std::size_t i = 0; i < set.size() && signal() == 0; ++i) {
            experiment const& which = *set[(static_cast<std::size_t>(turn) + i) % set.size()];
            if (left_.contains(&which)) take_round(set, which, turn, bar);
        }
    }

    void take_round(variant_set const& set, experiment const& which, std::int64_t turn,
                    progress_bar& bar) {
        gathered_rounds const& rounds = plan_.rounds_of(which);
        bool const cuda_had_failed = cuda_start_failure(*which.benchmark).has_value();
        round_plan next = rounds.next_round();
        next.cuda_had_failed = cuda_had_failed;
        next.budget_buys_rounds = set.size() > 1 && !flags_.processes;
        if (next.budget_buys_rounds) next.rounds = usual_rounds;
        bar.begin(which.id + (next.index == 0 ? "" : ", round " + std::to_string(next.index + 1)));
        auto round = measure_round(which, rounds.attempt(), next, bar);
        bar.clear();
        watch_.check();
        if (auto const file = fingerprint_.changed_file()) {
            throw std::runtime_error{
                *file + " changed during the run, so " + which.id +
                " and what follows would not match earlier results; run again"};
        }
        if (!round) return;
        if (set.size() > 1 && !round->set.rounds.empty()) round->set.rounds.front().turn = turn;
        double const share_before = rounds.share_done();
        plan_.add_round(which, *round);
        bar.advance(rounds.share_done() - share_before, rounds.has_ended());
        if (!rounds.has_ended()) return;
        outcome result = result_of(which, rounds);
        append_result(flags_, result.line);
        watch_.note_size();
        left_.erase(&which);
        plan_.forget(which);
        table_.add(set, table_entry::of(result));
    }

    /// Empty if a signal cut it short.
    std::optional<round_result> measure_round(experiment const& which, attempt_id const& attempt,
                                              round_plan const& plan, progress_bar& bar) const {
        round_runner const run_child = [&](round_plan const& task, auto const& adjust) {
            bool mid_line = false;
            auto const show = [&](std::string_view output) {
                if (flags_.print_subprocess && !output.empty()) {
                    bar.clear();
                    print(stdout, output);
                    mid_line = !output.ends_with('\n');
                }
                if (!mid_line) bar.redraw();
            };
            return run_isolated(main_call_, which, flags_, attempt, task, show, adjust);
        };
        auto round = flags_.in_process ? round_here{*suite_, which, flags_, attempt, plan}.run()
                                       : run_child(plan, {});
        if (round && round->how == status::ok && round->awaits_passes)
            round = finish_apart(*round, plan, run_child);
        if (!round || plan.index != 0) return round;
        if (!flags_.processes) round->rounds = count_rounds(which, plan, *round);
        if (round->how == status::ok &&
            !add_counting_passes(*round, flags_, which.benchmark->build, run_child))
            return std::nullopt;
        return round;
    }

    /// Has another process take the later passes of a round.
    static std::optional<round_result> finish_apart(round_result const& begun, round_plan plan,
                                                    round_runner const& run_child) {
        work_folder const folder{"runsheet-round", ""};
        plan.begun_in = folder.path() + "/begun";
        std::string stored;
        encode(stored, begun);
        write_all(create_file(plan.begun_in, O_WRONLY).get(), stored, plan.begun_in);
        auto whole = run_child(plan, {});
        if (!whole) return whole;
        if (whole->set.passes.empty()) whole->set = begun.set; // It failed before it took over.
        if (whole->lost_events) *whole->lost_events += begun.lost_events.value_or(0);
        return whole;
    }

    /// Only after the first is it known what the other passes and the tear-down cost. A round that
    /// was sampled as one of several is too short to stand alone.
    [[nodiscard]] std::uint64_t count_rounds(experiment const& which, round_plan const& plan,
                                             round_result const& first) const {
        if (first.rounds <= fewest_rounds) return first.rounds;
        seconds const budget = sampling_rules{flags_, which.benchmark->settings}.budget;
        std::uint64_t const count =
            std::clamp(affordable_rounds(plan.age() - seconds{first.set.timed()}, budget),
                       fewest_rounds, first.rounds);
        if (!plan.budget_buys_rounds) return count;
        double const bought = std::min(budget / plan.age(), static_cast<double>(most_turns));
        return std::max(count, static_cast<std::uint64_t>(bought));
    }

    /// With what the parent knows, even of a child that died.
    [[nodiscard]] outcome result_of(experiment const& which, gathered_rounds const& rounds) const {
        outcome result = rounds.result(which.benchmark->build);
        name_result(result, *suite_, which, rounds.attempt(), flags_);
        for (auto const& label : rounds.labels()) {
            if (!flags_.labels.contains(label.first)) result.line.context.labels.push_back(label);
        }
        result.line.replaces_damaged = plan_.follows_damage();
        result.line.fingerprint = fingerprint_.text();
        if (!flags_.repeat) result.round_time = rounds.round_time();
        return result;
    }

    void show_unfinished() {
        for (auto const* const set : group_) {
            for (auto const* const which : *set) {
                if (!left_.contains(which)) continue;
                auto const& rounds = plan_.rounds_of(*which);
                if (rounds.taken() != 0 && !rounds.has_ended())
                    table_.add_unfinished(*set, table_entry::of(result_of(*which, rounds)));
            }
        }
    }

    suite_definition const* suite_;
    std::string shown_path_;
    options flags_;
    std::size_t main_call_;
    std::size_t total_;
    fingerprint fingerprint_;
    run_plan plan_;
    std::vector<variant_set> sets_;
    run_table table_;
    output_watch watch_;
    std::set<experiment const*> left_; ///< In the suite's order, since they lie in one vector.
    std::vector<variant_set const*> group_;
    std::int64_t latest_turn_ = 0;
};

} // namespace runsheet::detail
