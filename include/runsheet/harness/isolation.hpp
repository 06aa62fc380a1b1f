#pragma once
// Runs one round of an experiment in a fresh copy of this program: by exec, since CUDA does not
// survive fork. The copy gets the same command line, and its task through the environment.
#include <runsheet/format/sha256.hpp>
#include <runsheet/harness/run_here.hpp>
#include <runsheet/posix/child.hpp>
#include <runsheet/posix/environment.hpp>
#include <runsheet/record/artifact_store.hpp>
#include <runsheet/results/machine.hpp>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <sys/prctl.h>

namespace runsheet::detail {

inline constexpr char const* task_variable = "RUNSHEET_TASK";

/// Which round of which experiment a child is to run. It travels as JSON, which takes only UTF-8,
/// so its paths are in hex meanwhile.
struct child_task {
    pid_t parent = 0;
    std::string command_hash;
    std::size_t main_call = 0; ///< A program may call `runsheet::main` for several suites.
    std::size_t index = 0;
    std::string id_hash;
    std::string output_dirname;
    round_plan round;
    int reply_fd = -1; ///< Not in the JSON, but after it.
};
BOOST_DESCRIBE_STRUCT(child_task, (),
                      (parent, command_hash, main_call, index, id_hash, output_dirname, round))

inline std::string from_hex(std::string_view hex) {
    std::string bytes;
    for (unsigned char byte = 0; hex.size() >= 2; hex.remove_prefix(2)) {
        std::string_view const digits = hex.substr(0, 2);
        std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16);
        bytes += static_cast<char>(byte);
    }
    return bytes;
}

inline std::string command_hash() { return short_digest(read_file("/proc/self/cmdline")); }

/// The task, if this process is a child or a fork of one. Another program's is ignored.
inline std::optional<child_task> own_task() {
    std::string const value = environment(task_variable);
    if (!value.starts_with(R"({"parent":)")) return std::nullopt;
    child_task task;
    read_into(task, json_view{value});
    if (task.parent != getppid() && task.command_hash != command_hash()) return std::nullopt;
    task.output_dirname = from_hex(task.output_dirname);
    task.round.path = from_hex(task.round.path);
    task.round.lasting_folder = from_hex(task.round.lasting_folder);
    auto const channels = child_channels::after_json(value);
    task.reply_fd = channels.reply;
    task.round.turns_fd = channels.turns;
    return task;
}

/// Output to a pipe is held in blocks, and a crash would take the last of it along.
inline void print_line_by_line() {
    static std::array<char, BUFSIZ> line{};
    std::fflush(stdout);
    std::setvbuf(stdout, line.data(), _IOLBF, line.size());
}

/// Does the task and ends the process, so that what follows `runsheet::main` runs only once.
[[noreturn]] inline void serve_task(child_task const& task, suite_definition const& suite,
                                    options& flags) {
    unsetenv(task_variable);
    fcntl(task.reply_fd, F_SETFD, FD_CLOEXEC);
    prctl(PR_SET_NAME, program_invocation_short_name);
    print_line_by_line();

    pid_t const self = getpid();
    flags.output_dirname = task.output_dirname;
    auto const which = experiment_at(suite, task.index);
    auto const pipe = identity_of(task.reply_fd);
    auto const send = [&](result const& so_far) {
        std::string const reply = to_line(so_far, line_stage::in_progress);
        // A benchmark that forks may come back here twice.
        if (getpid() != self) return;
        // The number may by now be that of one of the benchmark's own files.
        if (identity_of(task.reply_fd) != pipe) _exit(exit_pipe_closed);
        write_all(task.reply_fd, reply, "the result to the parent process");
    };
    if (which && short_digest(which->id) == task.id_hash) {
        send(round_here{suite, *which, flags, task.round, send}.run());
    } else {
        result refusal;
        refusal.progress.has_returned = true;
        refusal.end_as(status::error,
                       "the child process built a different suite; names and axes must be "
                       "the same each time the program starts");
        send(refusal);
    }
    suite.exit_child(0);
    std::abort();
}

/// /proc/self/exe is this very build, even if the file has been replaced since. But under Valgrind
/// it is this program only when it is opened or read as a link, and not when it is executed.
inline std::string own_program() {
    constexpr char const* self = "/proc/self/exe";
    unique_fd const opened{open(self, O_RDONLY | O_CLOEXEC)};
    if (!opened || identity_of(opened.get()) == identity_of(self)) return self;
    return std::filesystem::read_symlink(self);
}

/// Gives a round that its child did not see through, or that it outlived badly, its status.
inline void note_ending(result& round, child_result const& child, bool has_own_timeout,
                        seconds timeout) {
    char const* const when =
        round.progress.has_returned ? ", after the benchmark had returned" : "";
    if (child.how == ending::timed_out) {
        round.end_as(status::timeout,
                     concat({"killed at the ",
                             has_own_timeout ? "benchmark's timeout" : "--subprocess-timeout",
                             " of ", json_of(timeout.count()), " s", when}));
    } else if (child.how == ending::exited && WEXITSTATUS(child.status) == exit_pipe_closed) {
        round.end_as(status::error,
                     "the benchmark closed the pipe that takes its result to the harness; close "
                     "only descriptors that it opened, or give --in-process");
    } else {
        round.end_as(child.how == ending::exited ? status::error : status::crashed,
                     concat({describe_ending(child.status), when}));
    }
}

using command_change = callback<void(child_command&)>;

/// Starts a copy of this program for one round.
inline child_command round_command(std::size_t main_call, experiment const& which,
                                   options const& flags, round_plan const& plan) {
    child_task task{getpid(),    command_hash(),         main_call,
                    which.index, short_digest(which.id), to_hex(flags.output_dirname),
                    plan};
    task.round.path = to_hex(plan.path);
    task.round.lasting_folder = to_hex(plan.lasting_folder);
    return {own_program(), original_arguments(), starting_directory,
            concat({task_variable, "=", json_of(task)}),
            sampling_rules{flags, which.benchmark->settings}.timeout};
}

/// What that copy measured. Empty if this process was asked to end before the round had.
inline std::optional<result> round_from(child_result const& child, experiment const& which,
                                        options const& flags) {
    if (child.how != ending::exited) remove_partial_artifacts(flags.output_dirname, child.group);

    auto round = latest_result_in(child.reply);
    if (!round) round.emplace();
    bool const has_returned = round->progress.has_returned;

    if (child.how == ending::interrupted) {
        if (!has_returned) return std::nullopt;
    } else if (!has_returned || (!is_failure(round->how) && !child.ended_well())) {
        note_ending(*round, child, which.benchmark->settings.timeout && !flags.sampling.timeout,
                    sampling_rules{flags, which.benchmark->settings}.timeout);
    }
    if (!has_returned) round->lost_events.reset();
    if (is_failure(round->how)) round->output = child.output_tail;
    return round;
}

/// Both of those. `adjust` may be empty.
inline std::optional<result> run_isolated(std::size_t main_call, experiment const& which,
                                          options const& flags, round_plan const& plan,
                                          callback<void(std::string_view)> on_output,
                                          command_change const& adjust) {
    child_command command = round_command(main_call, which, flags, plan);
    command.on_output = std::move(on_output);
    if (adjust) adjust(command);
    return round_from(child_process{std::move(command)}.wait(), which, flags);
}

} // namespace runsheet::detail
