#pragma once
// Runs a command as a shell would, with this process's terminal, input and output.
#include <runsheet/posix/command.hpp>
#include <runsheet/posix/file.hpp>
#include <runsheet/posix/process_group.hpp>

#include <chrono>
#include <csignal>
#include <string>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

namespace runsheet::detail::analyzer {

/// How a command ended, and what it used.
struct command_end {
    int status = 0; ///< As `wait` gives it.
    std::chrono::nanoseconds wall_time{};
    std::chrono::nanoseconds cpu_time{}; ///< With the children that it waited for.
};

/// A signal sent to this process goes on to the command. One from the terminal has reached it
/// already. They stay blocked afterwards, so that a second one cannot cost the result. Throws
/// `std::system_error` if the command cannot start.
inline command_end run_in_foreground(std::vector<std::string> command) {
    auto const arguments = exec_arguments(command);
    sigset_t awaited{};
    sigset_t before{};
    sigemptyset(&awaited);
    for (int const signal_number : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGCHLD})
        sigaddset(&awaited, signal_number);
    std::signal(SIGCHLD, SIG_DFL);
    pthread_sigmask(SIG_BLOCK, &awaited, &before);

    pipe_ends failure;
    auto const began = std::chrono::steady_clock::now();
    pid_t const child = fork();
    if (child < 0) throw_errno("start", "a process");
    if (child == 0) {
        pthread_sigmask(SIG_SETMASK, &before, nullptr);
        execvp(arguments.front(), arguments.data());
        int const error = errno;
        _exit(write(failure.write.get(), &error, sizeof error) > 0 ? 127 : 126);
    }
    failure.write = {};
    int error = 0;
    bool const failed =
        uninterrupted([&] { return read(failure.read.get(), &error, sizeof error); }) > 0;

    command_end end;
    rusage used{};
    while (wait4(child, &end.status, WNOHANG, &used) == 0) {
        siginfo_t sent{};
        int const signal = sigwaitinfo(&awaited, &sent);
        if (signal > 0 && signal != SIGCHLD && sent.si_code != SI_KERNEL) kill(child, signal);
    }
    end.wall_time = std::chrono::steady_clock::now() - began;
    if (failed) throw_errno("run", command.front(), error);
    end.cpu_time = cpu_time_in(used);
    return end;
}

/// Ends this process by `signal`, with no core file of its own.
inline void die_of(int signal) {
    prctl(PR_SET_DUMPABLE, 0);
    std::signal(signal, SIG_DFL);
    sigset_t only{};
    sigemptyset(&only);
    sigaddset(&only, signal);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    std::raise(signal);
}

} // namespace runsheet::detail::analyzer
