#pragma once

// Runs one round of an experiment in this process.

#include <runsheet/cuda/driver/gpu_context.hpp>
#include <runsheet/cuda/trace/nvtx.hpp>
#include <runsheet/harness/counting/counting_pass.hpp>
#include <runsheet/harness/counting/same_memory.hpp>
#include <runsheet/harness/experiments.hpp>
#include <runsheet/harness/sampling/after_sampling.hpp>
#include <runsheet/harness/sampling/cuda_start.hpp>
#include <runsheet/harness/sampling/sampler.hpp>
#include <runsheet/posix/environment.hpp>
#include <runsheet/results/machine.hpp>
#include <runsheet/results/scan.hpp>
#include <runsheet/terminal/console.hpp>

#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace runsheet::detail {

/// The last of some lines that is whole, which has all that those before it have.
inline std::optional<result> latest_result_in(std::string_view lines) {
    for (auto end = lines.rfind('\n'); end != std::string_view::npos; end = lines.rfind('\n')) {
        lines = lines.substr(0, end);
        auto const found = identify(lines.substr(lines.rfind('\n') + 1));
        if (found && found->is_intact()) return found->read();
    }
    return std::nullopt;
}

/// One round, from the benchmark's set-up to its result.
class round_here final : public requests {
public:
    /// `send` is given what has been measured after each stage. In a process that must live on,
    /// there is none.
    round_here(suite_definition const& suite, experiment const& which, options const& flags,
               round_plan const& round, callback<void(result const&)> send = {})
        : requests{which.at}, which_{&which}, round_{&round}, send_{std::move(send)},
          probes_{suite.probes}, rules_{flags, which.benchmark->settings},
          turns_{round.turns_fd, rules_.timeout},
          by_function_{flags.pass_by_function(*which.benchmark) == round.counts},
          has_counting_passes_{flags.counts_anything()},
          // Set-up and tear-down are logged once, in the first round.
          log_{flags.output_dirname,
               round.run,
               which.id,
               round.attempt,
               event_phase::set_up,
               flags.output_basename,
               round.index != 0 || round.is_counting() || round.was_begun} {
        for (auto const& probe : which.benchmark->probes) probes_.push_back(probe);
        if (round.budget_buys_rounds) rules_.budget = std::min(rules_.budget, usual_budget);
        record.taken.progress.planned_rounds = round.rounds;
    }

    /// Whatever the benchmark throws becomes the round's result. Call it once.
    result run() {
        event_redirection const logging{log_};
        result& taken = record.taken;
        turns_.await(stage::set_up);
        turns_.place_heap();
        try {
            round_->counts == pass::instructions ? in_same_memory([&] { drive_benchmark(); })
                                                 : drive_benchmark();
            note_gpus(taken, describe_gpus());
        } catch (...) {
            taken.end_as(status::error, cause_of(std::current_exception()));
        }
        if (skipped) taken.end_as(status::skipped, *skipped);
        // The benchmark may have caught this, and skipped or thrown something else.
        if (taken.progress.answer_is_wrong) taken.end_as(status::error, cause_of(failure_));
        if (environment("LD_PRELOAD").find("vgpreload") != std::string::npos)
            taken.warn("this ran under Valgrind, which slows it");
        taken.lost_events = logging.lost() + taken.lost_events.value_or(0);
        if (logging.lost() != 0) taken.warn(logging.describe_losses());
        taken.progress.has_returned = true;
        return std::move(taken);
    }

    [[nodiscard]] round_plan const& plan() const { return *round_; }

    void measure(body_maker const& make) override try {
        if (std::exchange(measuring_began, true))
            fail<std::logic_error>({"state.measure was called twice; make each body a benchmark"});
        benchmark_definition const& benchmark = *which_->benchmark;
        auto const threads =
            benchmark.has_threads ? axis(threads_axis, rules_for<std::uint64_t>).number : 1;
        record.taken.threads = static_cast<double>(threads);
        thread_team team{static_cast<std::size_t>(threads), make,
                         [this](std::exception_ptr const& failure) { give_up(failure); }};
        if (round_->is_traced) instruction_probe::instrument();
        round_->is_counting() ? count(team) : sample(team);
    } catch (wrong_answer const&) {
        failure_ = std::current_exception();
        record.taken.progress.answer_is_wrong = true;
        throw;
    } catch (...) {
        if (!record.taken.progress.answer_is_wrong) failure_ = std::current_exception();
        throw;
    }

private:
    void drive_benchmark() {
        // Wall times are taken without CUPTI, unless there will be no other process.
        lacks_nvtx_ = send_ && !round_->was_begun && keep_nvtx_from_cupti();
        state current{*this};
        which_->benchmark->function(current);
        // The benchmark may have caught it, but half a measurement must not pass for a whole one.
        if (failure_) std::rethrow_exception(failure_);
        if (!measuring_began)
            fail<std::logic_error>({"the benchmark called neither state.measure nor state.skip"});
        if (round_->is_counting()) return;
        if (!record.taken.progress.awaits_passes) {
            require_clock(record.taken);
            add_reported(record, *this);
            add_rates(record, *this, which_->benchmark->clock_is_gpu);
        }
        record.require_limits();
    }

    /// A runtime that cannot start fails every call alike. So where it had failed before the
    /// benchmark began, nothing tells whether the benchmark called it too.
    void require_cuda_to_start() {
        auto const cause = cuda_start_failure(*which_->benchmark);
        if (!cause) return;
        if (!round_->cuda_had_failed) {
            fail<wrong_answer>({"CUDA cannot start: ", *cause,
                                "; the benchmark called it, so its time would be that of failed "
                                "calls; call state.skip where there is no GPU"});
        }
        record.taken.warn(concat({"CUDA cannot start: ", *cause,
                                  "; if the body launches GPU work, all of it failed, and these "
                                  "are the times of failed calls"}),
                          warning_kind::no_cuda);
    }

    void sample(thread_team& team) {
        sampler samples{team, probes_, *this, rules_, log_, *round_, turns_, record};
        samples.time_by(which_->benchmark->clock_key);
        callback<void()> const checkpoint = [this] {
            if (send_) send_(record.taken);
        };
        if (!round_->was_begun) {
            samples.take_untraced(checkpoint);
        } else if (auto begun = latest_result_in(read_file(round_->path))) {
            samples.go_on_from(*std::move(begun));
        } else {
            fail<std::runtime_error>({"a temporary file was damaged"});
        }
        require_cuda_to_start();
        bool const awaits = lacks_nvtx_ && samples.has_later_passes();
        record.taken.progress.awaits_passes = awaits;
        if (!awaits) samples.take_later_passes(checkpoint);
        // Under `ab` it then waits for up to five processes, which have that limit each.
        if (round_->is_for_ab && (awaits || has_counting_passes_))
            turns_.limit_time_to(6 * rules_.timeout);
        turns_.await(stage::tear_down);
        event_target afterwards = log_;
        afterwards.phase = event_phase::tear_down;
        events().redirect(afterwards);
    }

    void count(thread_team& team) {
        counting_pass body{team, *this, rules_, record.taken};
        if (round_->counts == pass::calls)
            return which_->benchmark->counts_calls->count(body, *round_, log_);
        body.call_first();
        round_->counts == pass::instructions
            ? body.count_instructions(round_->path, by_function_, log_)
            : body.count_allocations(seconds{round_->iteration_time});
    }

    /// Nothing can stop a thread, so only the end of the process ends the round.
    void give_up(std::exception_ptr const& failure) const {
        std::string const cause =
            concat({cause_of(failure), "; the other threads then did not finish"});
        if (!send_) return remark(concat({which_->id, ": ", cause}));
        result ended = record.taken;
        ended.progress.has_returned = true;
        ended.end_as(status::error, cause);
        send_(ended);
        _exit(0);
    }

    experiment const* which_;
    round_plan const* round_;
    callback<void(result const&)> send_;
    probe_list probes_;
    sampling_rules rules_;
    turn_taker turns_;
    bool by_function_;
    bool has_counting_passes_;
    event_target log_;
    std::exception_ptr failure_; ///< Of `measure`.
    bool lacks_nvtx_ = false;
};

} // namespace runsheet::detail
