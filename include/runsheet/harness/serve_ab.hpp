#pragma once
// Answers a request of `runsheet ab`, which is then the parent of this process's round.
#include <runsheet/harness/measure_round.hpp>
#include <runsheet/posix/append_lines.hpp>
#include <runsheet/posix/environment.hpp>
#include <runsheet/record/run_id.hpp>
#include <runsheet/results/append.hpp>
#include <runsheet/results/machine.hpp>
#include <runsheet/turns/request.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace runsheet::detail {

inline std::optional<round_request> own_request() {
    std::string const value = environment(request_variable);
    if (!value.starts_with(concat({R"({"version":)", turns_version, ","}))) return std::nullopt;
    round_request request;
    read_into(request, json_view{value});
    return request;
}

inline result begin_for_ab(suite_definition const& suite, experiment const& which) {
    result whole;
    name_result(whole, suite, which);
    begin_attempt(whole, new_run_id(), 0);
    return whole;
}

inline void list_for_ab(suite_definition const& suite, std::vector<experiment> const& chosen,
                        options const& flags) {
    std::string lines;
    for (auto const& which : chosen) lines += to_line(begin_for_ab(suite, which));
    append_lines(flags.results_path(), lines, durability::cached);
}

/// Takes the round and ends the process, so that what follows `runsheet::main` does not run.
[[noreturn]] inline void serve_ab(round_request const& request, suite_definition const& suite,
                                  experiment const& which, options& flags, std::size_t main_call) {
    result whole = begin_for_ab(suite, which);
    round_plan plan = next_round(whole);
    plan.rounds = usual_rounds;
    plan.is_for_ab = true;
    plan.is_traced = request.is_traced;
    plan.lasting_folder = from_hex(request.lasting_folder);
    plan.cuda_had_failed = cuda_start_failure(*which.benchmark).has_value();
    plan.turns_fd = child_channels::after_json(environment(request_variable)).turns;
    export_variable(request_variable, "", true);
    print_line_by_line();
    flags.output_dirname = absolute_path(flags.output_dirname);
    if (!request.counts)
        flags.counts_instructions = flags.counts_allocations = flags.profile_functions = false;
    if (!flags.sampling.time_budget && !which.benchmark->settings.time_budget)
        flags.sampling.time_budget = request.time_budget;

    auto const store = [&, self = getpid()](result const& round) {
        // A benchmark that forks may come back here twice.
        if (!round.progress.has_returned || getpid() != self) return;
        merge(whole, round);
        describe_context(whole, which.benchmark->build, true, flags, std::nullopt);
        warn_of_whole(whole, which.benchmark->build);
        append_lines(flags.results_path(), bounded_line(whole), durability::cached);
    };
    result round = round_here{suite, which, flags, plan, store}.run();
    if (complete_round(round, which, flags, plan,
                       [&](round_plan const& task, command_change const& adjust) {
                           return run_isolated(main_call, which, flags, task, {}, adjust);
                       }))
        store(round);
    suite.exit_child(0);
    std::abort();
}

} // namespace runsheet::detail
