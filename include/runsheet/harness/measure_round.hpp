#pragma once

// One round as the parent sees it: the processes that it takes, and how many rounds are to follow.

#include <runsheet/harness/counting/counting_process.hpp>
#include <runsheet/harness/isolation.hpp>
#include <runsheet/posix/work_folder.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

namespace runsheet::detail {

/// Has another process take the later passes of a round. False if a signal cut that short.
inline bool finish_apart(result& round, round_plan plan, round_runner const& run_child) {
    work_folder const folder{"runsheet-round", ""};
    plan.was_begun = true;
    plan.path = concat({folder.path(), "/begun"});
    write_all(create_file(plan.path, O_WRONLY).get(), to_line(round, line_stage::in_progress),
              plan.path);
    auto whole = run_child(plan, {});
    if (!whole) return false;
    if (whole->passes.empty()) { // It failed before it took over.
        round.end_as(whole->how, whole->error);
        round.output = whole->output;
        round.progress.answer_is_wrong = whole->progress.answer_is_wrong;
    } else {
        round = *std::move(whole);
    }
    return true;
}

/// Only after the first is it known what the other passes and the tear-down cost. A round that
/// was sampled as one of several is too short to stand alone.
inline std::uint64_t count_rounds(round_plan const& plan, result const& first, seconds budget) {
    constexpr double most_turns = 1000;
    std::uint64_t const planned = first.progress.planned_rounds;
    if (planned <= fewest_rounds) return planned;
    seconds const untimed = plan.age() - seconds{sum_of(wall_times(first))};
    std::uint64_t const count =
        std::clamp(affordable_rounds(untimed, budget), fewest_rounds, planned);
    if (!plan.budget_buys_rounds) return count;
    return std::max(count, static_cast<std::uint64_t>(std::min(budget / plan.age(), most_turns)));
}

/// Adds what a round's first process has left to others. False if a signal cut that short.
inline bool complete_round(result& round, experiment const& which, options const& flags,
                           round_plan const& plan, round_runner const& run_child) {
    if (round.how == status::ok && round.progress.awaits_passes &&
        !finish_apart(round, plan, run_child))
        return false;
    if (plan.index != 0) return true;
    if (!flags.processes && which.benchmark->costly_rounds == 0) {
        round.progress.planned_rounds =
            count_rounds(plan, round, sampling_rules{flags, which.benchmark->settings}.budget);
    }
    return round.how != status::ok ||
           add_counting_passes(round, plan, flags, *which.benchmark, run_child);
}

} // namespace runsheet::detail
