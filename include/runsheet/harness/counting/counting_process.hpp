#pragma once
// Starts the process of each counting pass. Whatever goes wrong there costs only that pass's keys.
#include <runsheet/callgrind/options.hpp>
#include <runsheet/format/take_until.hpp>
#include <runsheet/harness/counting/counting_pass.hpp>
#include <runsheet/harness/isolation.hpp>
#include <runsheet/posix/programs.hpp>
#include <runsheet/posix/work_folder.hpp>
#include <runsheet/results/noise.hpp>
#include <runsheet/schema/concat.hpp>

#include <exception>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail {

/// Runs a round in a child whose command has been changed. Empty if a signal cut it short.
using round_runner = callback<std::optional<result>(round_plan const&, command_change const&)>;

/// Valgrind takes one word as the program's file and as its name. The name stays if it can.
inline std::string name_for_valgrind(std::string const& name) {
    constexpr char const* self = "/proc/self/exe";
    std::string const path = name.find('/') == std::string::npos
                                 ? find_program(name)
                                 : (std::filesystem::path{starting_directory} / name).string();
    return identity_of(path) == identity_of(self) ? name
                                                  : std::filesystem::read_symlink(self).string();
}

inline void run_under_callgrind(child_command& command, std::string const& prefix,
                                bool by_function) {
    command.program = find_program("valgrind");
    if (command.program.empty())
        throw std::runtime_error{"Valgrind was not found; install the package valgrind"};
    auto words = callgrind_words(prefix, by_function);
    words.emplace_back("--instr-atstart=no");
    command.arguments.front() = name_for_valgrind(command.arguments.front());
    command.arguments.insert(command.arguments.begin(), words.begin(), words.end());
}

/// Why a counting process gave no count.
inline std::string why_not_counted(result const& failed, pass which) {
    std::string const& cause = failed.error;
    if (which != pass::instructions)
        return failed.how == status::error ? cause : concat({"its process was ", cause});
    if (cause.find("SIGILL") != std::string::npos) {
        return "the code has an instruction that Valgrind cannot run, such as those of AVX-512; "
               "build it with -march=x86-64-v3 at most";
    }
    auto const complaint = failed.output.rfind("Valgrind: debuginfo reader");
    return concat({"under Valgrind: ",
                   complaint == std::string::npos
                       ? cause
                       : "it cannot read the program's debug information; build with -gdwarf-4"});
}

/// `timed` is what the first round, of the plan `first`, measured. Empty if a signal cut the pass
/// short.
inline std::optional<result> count_apart(pass which, options const& flags,
                                         benchmark_definition const& of, round_plan const& first,
                                         result const& timed, round_runner const& run) try {
    if (flags.in_process)
        fail<std::runtime_error>({"counting needs a process of its own; leave out --in-process"});
    if (of.build.sanitized)
        fail<std::runtime_error>({"a sanitizer is in the way; build without it"});
    work_folder const folder{"runsheet-counts", ""};
    round_plan const plan{.run = first.run,
                          .attempt = first.attempt,
                          .index = first.index,
                          .counts = which,
                          .iteration_time = median(wall_times(timed)).value_or(0) /
                                            iterations_of(timed.metrics.front(), timed),
                          .path = concat({folder.path(), "/counts."})};
    auto round = run(plan, [&](child_command& command) {
        if (which == pass::instructions)
            return run_under_callgrind(command, plan.path, flags.pass_by_function(of) == which);
        if (which == pass::calls)
            return void(command.environment = of.counts_calls->environment(folder.path()));
        command.environment.push_back(
            concat({"LD_PRELOAD=", malloc_hooks_library, " ", environment("LD_PRELOAD")}));
    });
    if (round && round->how != status::ok)
        fail<std::runtime_error>({why_not_counted(*round, which)});
    return round;
} catch (std::exception const& error) {
    result nulls;
    auto const add = [&](metric_source&& row) {
        add_count(nulls, which, std::move(row), 1, error.what());
    };
    which == pass::allocations ? add(row_source{HeapUsage{}})
    : which == pass::calls     ? add(row_source{CallCount{}})
                               : add(row_source{InstructionCount{}});
    return nulls;
}

/// A process has one first call, so only a second shows whether its count repeats. False if a
/// signal cut that short.
inline bool count_first_call_again(result& counted, options const& flags,
                                   benchmark_definition const& of, round_plan plan,
                                   result const& timed, round_runner const& run) {
    if (!counted.metrics.front().has_first_call) return true;
    plan.index = 1;
    auto const again = count_apart(pass::calls, flags, of, plan, timed, run);
    if (again) counted.metrics.front().later_first_calls.push_back(again->metrics.front().first);
    return again.has_value();
}

/// Adds the passes that the flags ask for to the first round. False if a signal cut one short.
inline bool add_counting_passes(result& round, round_plan const& plan, options const& flags,
                                benchmark_definition const& of, round_runner const& run) try {
    for (pass const which : {pass::instructions, pass::calls, pass::allocations}) {
        bool const by_function = flags.pass_by_function(of) == which;
        bool const is_asked_for = by_function ||
                                  (which == pass::instructions && flags.counts_instructions) ||
                                  (which == pass::allocations && flags.counts_allocations);
        if (!is_asked_for) continue;
        auto counted = count_apart(which, flags, of, plan, round, run);
        if (!counted || !count_first_call_again(*counted, flags, of, plan, round, run))
            return false;
        if (which == pass::instructions && !by_function) counted->metrics.pop_back();
        for (auto& key : counted->metrics) {
            require_new_key(round, key.key, key.combines_as);
            round.at(key.key) = std::move(key);
        }
        add_samples(round.passes, enumerator_name(which), pass_in(counted->passes, which));
    }
    return true;
} catch (std::invalid_argument const& clash) {
    round.end_as(status::error, clash.what());
    return true;
}

} // namespace runsheet::detail
