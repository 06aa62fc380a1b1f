#pragma once
// What one process is told of its round, and what it answers.
#include <runsheet/measure/sampling.hpp>
#include <runsheet/metrics/gpu_conditions.hpp>
#include <runsheet/results/outcome.hpp>
#include <runsheet/results/sample_set.hpp>

#include <boost/describe/class.hpp>

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

namespace runsheet::detail {

/// The steady clock, which all processes of a machine share.
inline std::int64_t steady_nanoseconds() {
    return std::chrono::nanoseconds{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

/// What a round must know of those before it.
struct round_plan {
    std::uint64_t index = 0;
    std::uint64_t rounds = 0; ///< In all. With 0, this is the first, and it decides.
    std::map<pass, pass_description> earlier{};
    std::int64_t launched = 0; ///< In `steady_nanoseconds`.
    /// A variant's larger budget buys more rounds of the usual length, and not longer ones.
    bool budget_buys_rounds = false;
    pass counts = pass::untraced; ///< Any other is a counting pass, to be taken in place of times.
    std::int64_t iteration_nanoseconds = 0; ///< As the round before that pass timed it.
    std::string file_prefix{};              ///< Of the files that Callgrind writes for it.
    /// A file with the `round_result` of a process that took only this round's untraced pass.
    std::string begun_in{};
    bool cuda_had_failed =
        false; ///< The program called CUDA's runtime in vain before any benchmark.

    [[nodiscard]] bool is_counting() const { return counts != pass::untraced; }

    [[nodiscard]] seconds age() const {
        return std::chrono::nanoseconds{steady_nanoseconds() - launched};
    }
};
BOOST_DESCRIBE_STRUCT(round_plan, (),
                      (index, rounds, earlier, launched, budget_buys_rounds, counts,
                       iteration_nanoseconds, file_prefix, begun_in, cuda_had_failed))

/// What came of one round.
struct round_result {
    status how = status::ok;
    std::optional<std::string> error{};
    bool finished = true; ///< False for what a child had so far.
    sample_set set{};
    sample_set counted{};     ///< The counting passes, which only the first round has.
    std::uint64_t rounds = 0; ///< How many the experiment is to have; 0 until that is decided.
    GpuContext gpus{};
    std::optional<std::uint64_t> lost_events{};
    std::optional<std::string> output{};
    bool answer_is_wrong = false; ///< A check failed, so no round's time counts.
    /// Its later passes need CUPTI from the first NVTX call on, and so a process of their own.
    bool awaits_passes = false;

    /// For any status but `ok`.
    void end_as(status ending, std::string why) {
        how = ending;
        error = std::move(why);
    }
};
BOOST_DESCRIBE_STRUCT(round_result, (),
                      (how, error, finished, set, counted, rounds, gpus, lost_events, output,
                       answer_is_wrong, awaits_passes))

BOOST_DESCRIBE_STRUCT(column, (),
                      (key, per_iteration_key, unit, type, combines_as, higher_is_better,
                       percentile, tick, traits, limits, per_second_key, per_second_unit,
                       is_derived, is_plain_float))
BOOST_DESCRIBE_STRUCT(series, (),
                      (describes, taken_in, from, first_call, values, why_missing, pool,
                       call_spans))
BOOST_DESCRIBE_STRUCT(sample_set, (),
                      (keys, passes, rounds, warnings, delayed_samples, clock_position, threads,
                       labels))

} // namespace runsheet::detail
