#pragma once
// Starts the process of each counting pass. Whatever goes wrong there costs only that pass's keys.
#include <runsheet/format/take_until.hpp>
#include <runsheet/harness/counting/counting_pass.hpp>
#include <runsheet/harness/isolation.hpp>
#include <runsheet/posix/work_folder.hpp>
#include <runsheet/results/noise.hpp>

#include <cmath>
#include <exception>
#include <filesystem>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail {

/// Runs a round in a child whose command has been changed. Empty if a signal cut it short.
using round_runner = std::function<std::optional<round_result>(
    round_plan const&, std::function<void(child_command&)> const&)>;

/// Empty where no folder of PATH has it.
inline std::string find_program(std::string const& name) {
    std::string const all = environment("PATH");
    for (std::string_view folders = all; !folders.empty();) {
        std::string const path = std::filesystem::path{take_until(folders, ":")} / name;
        if (access(path.c_str(), X_OK) == 0) return absolute_path(path);
    }
    return {};
}

/// Valgrind takes one word as the program's file and as its name. The name stays if it can.
inline std::string name_for_valgrind(std::string const& name) {
    constexpr char const* self = "/proc/self/exe";
    std::string const path = name.find('/') == std::string::npos
                                 ? find_program(name)
                                 : (std::filesystem::path{starting_directory} / name).string();
    return identity_of(path) == identity_of(self) ? name
                                                  : std::filesystem::read_symlink(self).string();
}

inline void run_under_callgrind(child_command& command, std::string prefix, bool by_function) {
    command.program = find_program("valgrind");
    if (command.program.empty())
        throw std::runtime_error{"Valgrind was not found; install the package valgrind"};
    for (auto at = prefix.find('%'); at != std::string::npos; at = prefix.find('%', at + 2))
        prefix.insert(at, "%");
    std::vector<std::string> words{"valgrind",
                                   "--tool=callgrind",
                                   "--command-line-only=yes",
                                   "--quiet",
                                   "--vgdb=no",
                                   "--fair-sched=try",
                                   "--read-inline-info=no",
                                   "--instr-atstart=no",
                                   "--dump-line=no",
                                   "--callgrind-out-file=" + prefix + "%p"};
    // The caches are fixed, so that every machine gives the same estimate.
    if (by_function) {
        words.insert(words.end(), {"--separate-callers=" + std::to_string(most_callers),
                                   "--compress-mangled=yes", "--compress-pos=no", "--demangle=no",
                                   "--collect-systime=yes", "--branch-sim=yes", "--cache-sim=yes",
                                   "--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64"});
    }
    command.arguments.front() = name_for_valgrind(command.arguments.front());
    command.arguments.insert(command.arguments.begin(), words.begin(), words.end());
}

/// Why a counting process gave no count.
inline std::string why_not_counted(round_result const& failed, pass which) {
    std::string const cause = failed.error.value_or("");
    if (which == pass::allocations)
        return failed.how == status::error ? cause : "its process was " + cause;
    if (cause.find("SIGILL") != std::string::npos) {
        return "the code has an instruction that Valgrind cannot run, such as those of AVX-512; "
               "build it with -march=x86-64-v3 at most";
    }
    std::string const output = failed.output.value_or("");
    auto const complaint = output.rfind("Valgrind: debuginfo reader");
    return "under Valgrind: " +
           (complaint == std::string::npos
                ? cause
                : "it cannot read the program's debug information; build with -gdwarf-4");
}

/// `timed` is what the first round measured. Empty if a signal cut the pass short.
inline std::optional<sample_set> count_apart(pass which, options const& flags,
                                             build_info const& build, sample_set const& timed,
                                             round_runner const& run) try {
    if (flags.in_process)
        throw std::runtime_error{"counting needs a process of its own; leave out --in-process"};
    if (build.sanitized) throw std::runtime_error{"a sanitizer is in the way; build without it"};
    work_folder const folder{"runsheet-counts", ""};
    double const time =
        median(timed.wall_times()).value_or(0) / timed.iterations_of(timed.keys.front());
    round_plan const plan{.counts = which,
                          .iteration_nanoseconds = std::llround(time * 1e9),
                          .file_prefix = folder.path() + "/counts."};
    auto const round = run(plan, [&](child_command& command) {
        if (which == pass::instructions)
            return run_under_callgrind(command, plan.file_prefix, flags.profile_functions);
        command.environment = {std::string{"LD_PRELOAD="} + malloc_hooks_library + ' ' +
                               environment("LD_PRELOAD")};
    });
    if (!round) return std::nullopt;
    if (round->how != status::ok) throw std::runtime_error{why_not_counted(*round, which)};
    return round->counted;
} catch (std::exception const& error) {
    return which == pass::allocations ? counted_set<HeapUsage>(which, {{}}, 1, error.what())
                                      : counted_set<InstructionCount>(which, {{}}, 1, error.what());
}

/// Adds the passes that the flags ask for to the first round. False if a signal cut one short.
inline bool add_counting_passes(round_result& first, options const& flags, build_info const& build,
                                round_runner const& run) {
    for (pass const which : {pass::instructions, pass::allocations}) {
        if (!(which == pass::instructions ? flags.counts_instructions : flags.counts_allocations))
            continue;
        auto counted = count_apart(which, flags, build, first.set, run);
        if (!counted) return false;
        if (which == pass::instructions && !flags.profile_functions) counted->keys.pop_back();
        first.counted.add_passes(*counted);
    }
    try {
        sample_set{first.set}.add_passes(first.counted);
    } catch (std::invalid_argument const& clash) {
        first.end_as(status::error, clash.what());
    }
    return true;
}

} // namespace runsheet::detail
