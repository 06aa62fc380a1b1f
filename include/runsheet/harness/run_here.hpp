#pragma once
// Runs one round of an experiment in this process.
#include <runsheet/cuda/driver/gpu_context.hpp>
#include <runsheet/cuda/trace/nvtx.hpp>
#include <runsheet/format/wire.hpp>
#include <runsheet/harness/counting/counting_pass.hpp>
#include <runsheet/harness/counting/same_memory.hpp>
#include <runsheet/harness/experiments.hpp>
#include <runsheet/harness/sampling/after_sampling.hpp>
#include <runsheet/harness/sampling/cuda_start.hpp>
#include <runsheet/harness/sampling/sampler.hpp>
#include <runsheet/posix/environment.hpp>
#include <runsheet/terminal/console.hpp>

#include <exception>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace runsheet::detail {

inline std::string cause_of(std::exception_ptr const& failure) try {
    std::rethrow_exception(failure);
} catch (std::exception const& error) {
    return error.what();
} catch (...) {
    return "an exception that is not a std::exception";
}

/// One round, from the benchmark's set-up to its result.
class round_here {
public:
    /// `send` is given what has been measured after each stage, marked as not finished. In a
    /// process that must live on, there is none.
    round_here(suite_definition const& suite, experiment const& which, options const& flags,
               attempt_id const& attempt, round_plan const& round,
               std::function<void(round_result const&)> send = {})
        : which_{&which}, round_{&round}, send_{std::move(send)}, probes_{suite.probes},
          rules_{flags, which.benchmark->settings}, by_function_{flags.profile_functions},
          // Set-up and tear-down are logged once, in the first round.
          log_{flags.output_dirname,
               attempt.run,
               which.id,
               attempt.number,
               event_phase::set_up,
               flags.output_basename,
               round.index != 0 || round.is_counting() || !round.begun_in.empty()},
          result_{.finished = false, .rounds = round.rounds} {
        probes_.insert(probes_.end(), which.benchmark->probes.begin(),
                       which.benchmark->probes.end());
        if (round.budget_buys_rounds) rules_.budget = std::min(rules_.budget, usual_budget);
    }

    /// Whatever the benchmark throws becomes the round's result.
    round_result run() {
        event_redirection const logging{log_};
        try {
            round_->counts == pass::instructions ? in_same_memory([&] { drive_benchmark(); })
                                                 : drive_benchmark();
            result_.gpus = describe_gpus();
        } catch (...) {
            result_.end_as(status::error, cause_of(std::current_exception()));
        }
        if (asked_.skipped) result_.end_as(status::skipped, *asked_.skipped);
        // The benchmark may have caught this, and skipped or thrown something else.
        if (wrong_answer_) result_.end_as(status::error, *wrong_answer_);
        result_.answer_is_wrong = wrong_answer_.has_value();

        note_requests();
        if (environment("LD_PRELOAD").find("vgpreload") != std::string::npos)
            result_.set.warn("this ran under Valgrind, which slows it");
        result_.lost_events = logging.lost();
        if (logging.lost() != 0) result_.set.warn(logging.describe_losses());
        result_.finished = true;
        return result_;
    }

private:
    void note_requests() {
        for (auto const& warning : asked_.warnings) result_.set.warn(warning);
        result_.set.labels = asked_.labels;
    }

    void drive_benchmark() {
        // Wall times are taken without CUPTI, unless there will be no other process.
        lacks_nvtx_ = send_ && round_->begun_in.empty() && keep_nvtx_from_cupti();
        std::exception_ptr failure;
        state current{which_->at, asked_, [&](body_maker const& make) {
                          try {
                              measure(make);
                          } catch (wrong_answer const& error) {
                              wrong_answer_ = error.what();
                              throw;
                          } catch (...) {
                              failure = std::current_exception();
                              throw;
                          }
                      }};
        which_->benchmark->function(current);
        // The benchmark may have caught it, but half a measurement must not pass for a whole one.
        if (failure) std::rethrow_exception(failure);
        if (wrong_answer_) return;
        if (!asked_.measuring_began)
            throw std::logic_error{"the benchmark called neither state.measure nor state.skip"};
        if (round_->is_counting() || result_.awaits_passes) return;

        sample_set& set = result_.set;
        require_clock(set);
        add_reported(set, asked_);
        add_rates(set, asked_, which_->benchmark->clock_is_gpu);
        require_limits(set);
    }

    /// A runtime that cannot start fails every call alike. So where it had failed before the
    /// benchmark began, nothing tells whether the benchmark called it too.
    void require_cuda_to_start() {
        auto const cause = cuda_start_failure(*which_->benchmark);
        if (!cause) return;
        std::string const start = "CUDA cannot start: " + *cause;
        if (!round_->cuda_had_failed)
            throw wrong_answer{start + "; the benchmark called it, so its time would be that of "
                                       "failed calls; call state.skip where there is no GPU"};
        result_.set.warn(start + "; if the body launches GPU work, all of it failed, and these "
                                 "are the times of failed calls",
                         warning_kind::no_cuda);
    }

    /// Takes over the round that another process has begun.
    void go_on(sampler& samples) {
        std::string const stored = read_file(round_->begun_in);
        round_result begun;
        if (std::string_view rest = stored; !decode(rest, begun))
            throw std::runtime_error{"a temporary file was damaged"};
        result_.rounds = begun.rounds;
        samples.go_on_from(std::move(begun.set));
    }

    void measure(body_maker const& make) {
        if (std::exchange(asked_.measuring_began, true))
            throw std::logic_error{"state.measure was called twice; make each body a benchmark"};
        benchmark_definition const& benchmark = *which_->benchmark;
        if (benchmark.has_threads)
            result_.set.threads = read_axis<std::uint64_t>(which_->at, threads_axis);
        thread_team team{result_.set.threads, make,
                         [this](std::exception_ptr const& failure) { give_up(failure); }};
        if (round_->is_counting()) return count(team);
        sampler samples{team, probes_, asked_, rules_, log_, *round_, result_};
        samples.time_by(benchmark.clock_key);
        auto const checkpoint = [&] {
            note_requests();
            if (send_) send_(result_);
        };
        round_->begun_in.empty() ? samples.take_untraced(checkpoint) : go_on(samples);
        require_cuda_to_start();
        result_.awaits_passes = lacks_nvtx_ && samples.has_later_passes();
        if (!result_.awaits_passes) samples.take_later_passes(checkpoint);
        event_target afterwards = log_;
        afterwards.phase = event_phase::tear_down;
        events().redirect(afterwards);
    }

    void count(thread_team& team) {
        counting_pass body{team, asked_, rules_};
        result_.counted =
            round_->counts == pass::instructions
                ? body.count_instructions(round_->file_prefix, by_function_, log_)
                : body.count_allocations(std::chrono::nanoseconds{round_->iteration_nanoseconds});
    }

    /// Nothing can stop a thread, so only the end of the process ends the round.
    void give_up(std::exception_ptr const& failure) const {
        std::string const cause = cause_of(failure) + "; the other threads then did not finish";
        if (!send_) return remark(which_->id + ": " + cause);
        round_result ended = result_;
        ended.finished = true;
        ended.end_as(status::error, cause);
        send_(ended);
        _exit(0);
    }

    experiment const* which_;
    round_plan const* round_;
    std::function<void(round_result const&)> send_;
    probe_list probes_;
    sampling_rules rules_;
    bool by_function_;
    event_target log_;
    requests asked_;
    round_result result_;
    std::optional<std::string> wrong_answer_;
    bool lacks_nvtx_ = false;
};

} // namespace runsheet::detail
