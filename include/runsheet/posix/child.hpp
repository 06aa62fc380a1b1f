#pragma once
// Runs a program to its end, within a time limit, and leaves nothing of it behind.
#include <runsheet/posix/command.hpp>
#include <runsheet/posix/cpus.hpp>
#include <runsheet/posix/file.hpp>
#include <runsheet/posix/interrupts.hpp>
#include <runsheet/posix/process_group.hpp>
#include <runsheet/posix/start.hpp>
#include <runsheet/schema/callback.hpp>
#include <runsheet/schema/concat.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <poll.h>
#include <string>
#include <string_view>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// A child starts as this process did, or a program's own change of these would be made twice.
inline std::string const starting_directory = absolute_path("");
inline cpu_mask const cpus_at_load = cpu_mask::of_this_thread();

/// What to run, and how.
struct child_command {
    std::string program;
    std::vector<std::string> arguments;
    std::string directory; ///< Where it starts, if that still exists.
    /// Added to the environment with the number of a descriptor after it, for the child's reply.
    /// Empty for a child that has none.
    std::string variable;
    std::chrono::duration<double> time_limit;
    /// Given each piece of the child's output and error, and nothing a few times a second.
    callback<void(std::string_view)> on_output;
    std::vector<std::string> environment{}; ///< As `NAME=VALUE`, in place of those of the start.
};

/// What ended a child process.
enum class ending : std::uint8_t { exited, signalled, timed_out, interrupted };

/// How a child ended, and what it wrote.
struct child_result {
    ending how = ending::exited;
    int status = 0; ///< As `wait` gives it, if the child ended by itself.
    std::string reply;
    std::string output_tail;
    pid_t group = 0; ///< The process group that it and its descendants had.
};

class child_process {
public:
    explicit child_process(child_command command) : command_{std::move(command)} {
        std::string variable = concat({command_.variable, reply_.write.get()});
        std::vector<char*> environment;
        if (!command_.variable.empty()) environment.push_back(variable.data());
        for (auto& entry : command_.environment) environment.push_back(entry.data());
        for (auto& entry : variables_for_children()) {
            auto const replaces = [&](std::string_view given) {
                return entry.starts_with(given.substr(0, given.find('=') + 1));
            };
            if (std::ranges::none_of(command_.environment, replaces))
                environment.push_back(entry.data());
        }
        environment.push_back(nullptr);
        auto arguments = exec_arguments(command_.arguments);

        pid_t const parent = getpid();
        pid_ = fork();
        if (pid_ < 0) throw_errno("start", "a process");
        if (pid_ == 0) become_child(parent, arguments.data(), environment.data());
        setpgid(pid_, group_.id());
        result_.group = group_.id();
        output_.write = {};
        reply_.write = {};
    }
    child_process(child_process const&) = delete;
    child_process& operator=(child_process const&) = delete;
    ~child_process() { kill_and_reap(); }

    child_result wait() {
        using clock = std::chrono::steady_clock;
        auto left = command_.time_limit;
        auto looked = clock::now();
        unique_fd const ended{static_cast<int>(syscall(SYS_pidfd_open, pid_, 0))};
        for (;;) {
            if (waitpid(pid_, &result_.status, WNOHANG) == pid_) {
                pid_ = 0;
                result_.how = WIFEXITED(result_.status) ? ending::exited : ending::signalled;
                break;
            }
            // While this process is stopped, as by Ctrl-Z, the child may be waiting for it to read.
            auto const before = std::exchange(looked, clock::now());
            left -= std::min<clock::duration>(looked - before, std::chrono::milliseconds{500});
            result_.how = ending::timed_out;
            if (interrupts::received() != 0 || left.count() <= 0) break;
            // A kernel without pidfd cannot wake this loop when the child ends.
            double const longest = ended ? 0.25 : 0.01;
            read_pipes(static_cast<int>(1000 * std::min(left.count(), longest)) + 1, ended.get());
        }
        kill_and_reap();
        read_pipes(0, -1);
        // What asks the parent to end often reaches the child too; that is not the child's fault.
        if (interrupts::received() != 0) result_.how = ending::interrupted;
        return std::move(result_);
    }

private:
    static constexpr std::size_t tail_size = 4096;

    [[noreturn]] void become_child(pid_t parent, char** arguments, char** environment) const {
        if (setpgid(0, group_.id()) != 0) _exit(127);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent) _exit(127);
        // When memory runs out, the kernel should take this process and not its parent.
        int const score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
        [[maybe_unused]] auto ignored = write(score, "1000", 4);
        // A background group that read the terminal would be stopped.
        dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
        dup2(output_.write.get(), STDOUT_FILENO);
        dup2(output_.write.get(), STDERR_FILENO);
        fcntl(reply_.write.get(), F_SETFD, 0);
        cpus_.bind_this_thread();
        ignored = chdir(command_.directory.c_str());
        execve(command_.program.c_str(), arguments, environment);
        constexpr std::string_view failed = "runsheet: cannot execute the program again\n";
        ignored = write(STDERR_FILENO, failed.data(), failed.size());
        _exit(127);
    }

    /// A kill can end a write halfway, and a stop cannot.
    void stop_first() const {
        kill(-group_.id(), SIGSTOP);
        for (int tries = 0; tries < 200; ++tries) {
            siginfo_t changed{};
            if (waitid(P_PID, static_cast<id_t>(pid_), &changed,
                       WSTOPPED | WEXITED | WNOHANG | WNOWAIT) != 0 ||
                changed.si_pid != 0)
                return;
            poll(nullptr, 0, 1);
        }
    }

    void kill_and_reap() {
        if (pid_ > 0) stop_first();
        group_.kill_all();
        if (pid_ <= 0) return;
        kill(pid_, SIGKILL); // It may have left the group.
        uninterrupted([&] { return waitpid(pid_, nullptr, 0); });
        pid_ = 0;
    }

    /// One read takes all that a pipe can hold, so a descendant that escaped cannot keep this busy.
    void read_pipes(int milliseconds, int also_wake_on) {
        std::array<pollfd, 3> watched{{{output_.read.get(), POLLIN, 0},
                                       {reply_.read.get(), POLLIN, 0},
                                       {also_wake_on, POLLIN, 0}}};
        poll(watched.data(), watched.size(), milliseconds);
        auto const take = [&](pollfd const& ready, unique_fd& from) -> std::string_view {
            if (ready.revents == 0) return {};
            block_.resize(static_cast<std::size_t>(std::max(fcntl(ready.fd, F_GETPIPE_SZ), 4096)));
            auto const size =
                uninterrupted([&] { return read(ready.fd, block_.data(), block_.size()); });
            if (size > 0) return {block_.data(), static_cast<std::size_t>(size)};
            from = {};
            return {};
        };
        result_.reply += take(watched[1], reply_.read);
        auto const output = take(watched[0], output_.read);
        auto& tail = result_.output_tail;
        tail += output;
        tail.erase(0, tail.size() - std::min(tail.size(), tail_size));
        command_.on_output(output);
    }

    child_command command_;
    cpu_mask cpus_ = cpus_at_load.with_openmp_places();
    process_group group_; // Before the pipes, so that its keeper holds neither.
    pipe_ends output_;
    pipe_ends reply_;
    pid_t pid_ = 0;
    std::string block_;
    child_result result_;
};

} // namespace runsheet::detail
