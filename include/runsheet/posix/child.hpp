#pragma once
// Runs a program to its end, within a time limit, and leaves nothing of it behind.
#include <runsheet/format/parse_numbers.hpp>
#include <runsheet/format/take_until.hpp>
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
#include <cstdlib>
#include <cstring>
#include <poll.h>
#include <span>
#include <string>
#include <string_view>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// A child starts as this process did, or a program's own change of these would be made twice.
inline std::string const starting_directory = absolute_path("");
inline cpu_mask const cpus_at_load = cpu_mask::of_this_thread();

/// Where a child's standard output goes: with its standard error, into its reply, or nowhere.
enum class output_use : std::uint8_t { shown, replied, dropped };

/// What to run, and how.
struct child_command {
    std::string program;
    std::vector<std::string> arguments;
    std::string directory; ///< Where it starts, if that still exists.
    /// Added to the environment, with the `child_channels` after it. Empty for a child that has
    /// none.
    std::string variable{};
    std::chrono::duration<double> time_limit = std::chrono::duration<double>::max();
    /// Given each piece of the child's output and error, and nothing a few times a second.
    callback<void(std::string_view)> on_output{};
    std::vector<std::string> environment{}; ///< As `NAME=VALUE`, in place of those of the start.
    output_use output = output_use::shown;
    int only_cpu = -1;
    int turns_fd = -1;
};

/// The descriptors that a child was given, which end the value of its `variable`.
struct child_channels {
    int reply = -1;
    int turns = -1;

    static child_channels after_json(std::string_view value) {
        value.remove_prefix(value.rfind('}') + 1);
        int const first = parse_plain<int>(take_until(value, ",")).value_or(-1);
        return {first, parse_plain<int>(value).value_or(-1)};
    }
};

/// What ended a child process.
enum class ending : std::uint8_t { exited, signalled, timed_out, interrupted };

/// How a child ended, and what it wrote.
struct child_result {
    ending how = ending::exited;
    int status = 0; ///< As `wait` gives it, if the child ended by itself.
    std::string reply;
    std::string output_tail;
    pid_t group = 0;                         ///< The process group that it and its descendants had.
    std::chrono::duration<double> charged{}; ///< Its time, but for what it waited for turns.
    std::chrono::duration<double> queued{};  ///< What its first thread waited for a CPU, if known.
    rusage used{};                           ///< With the children that it waited for.

    [[nodiscard]] std::chrono::duration<double> cpu_time() const { return cpu_time_in(used); }
    [[nodiscard]] bool ended_well() const { return how == ending::exited && status == 0; }
};

class child_process {
public:
    explicit child_process(child_command command) : command_{std::move(command)} {
        std::string variable = concat({command_.variable, reply_.write.get()});
        if (command_.turns_fd >= 0) append(variable, {",", command_.turns_fd});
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
        looked_ = clock::now();
        pid_ = fork();
        if (pid_ < 0) throw_errno("start", "a process");
        if (pid_ == 0) become_child(parent, arguments.data(), environment.data());
        setpgid(pid_, group_.id());
        result_.group = group_.id();
        output_.write = {};
        reply_.write = {};
        ended_ = unique_fd{static_cast<int>(syscall(SYS_pidfd_open, pid_, 0))};
    }
    child_process(child_process const&) = delete;
    child_process& operator=(child_process const&) = delete;
    ~child_process() { kill_and_reap(); }

    child_result wait() {
        while (!has_ended()) attend(std::array{this}, 250);
        return std::move(result_);
    }

    /// Ends it if its time is up, or if this process was asked to end. The time since the last call
    /// counts only if it `is_charged`.
    bool has_ended(bool is_charged = true) {
        if (pid_ == 0) return true;
        // While this process is stopped, as by Ctrl-Z, the child may be waiting for it to read.
        auto const before = std::exchange(looked_, clock::now());
        if (is_charged)
            result_.charged +=
                std::min<clock::duration>(looked_ - before, std::chrono::milliseconds{500});
        if (has_changed(WEXITED)) {
            result_.queued = time_queued();
            wait4(std::exchange(pid_, 0), &result_.status, 0, &result_.used);
            result_.how = WIFEXITED(result_.status) ? ending::exited : ending::signalled;
        } else if (interrupts::received() == 0 && result_.charged < command_.time_limit) {
            return false;
        } else {
            result_.how = ending::timed_out;
        }
        kill_and_reap();
        attend(std::array{this}, 0);
        // What asks the parent to end often reaches the child too; that is not the child's fault.
        if (interrupts::received() != 0) result_.how = ending::interrupted;
        return true;
    }

    /// Waits until one of them has written or ended, one of the `others` can be read, or so many
    /// milliseconds have passed, and takes what they wrote.
    static void attend(std::span<child_process* const> children, int milliseconds,
                       std::span<int const> others = {}) {
        std::vector<pollfd> watched;
        for (auto const* const child : children) {
            for (auto const* const end :
                 {&child->output_.read, &child->reply_.read, &child->ended_})
                watched.push_back({end->get(), POLLIN, 0});
            // A kernel without pidfd cannot end this wait when the child ends.
            if (!child->ended_) milliseconds = std::min(milliseconds, 1);
        }
        for (int const fd : others) watched.push_back({fd, POLLIN, 0});
        poll(watched.data(), watched.size(), milliseconds);
        for (std::size_t i = 0; i < children.size(); ++i)
            children[i]->read_pipes(watched[3 * i], watched[3 * i + 1]);
    }

    [[nodiscard]] pid_t pid() const { return pid_; }
    [[nodiscard]] child_result& so_far() { return result_; }
    void limit_time_to(std::chrono::duration<double> limit) { command_.time_limit = limit; }

private:
    using clock = std::chrono::steady_clock;

    static constexpr std::size_t tail_size = 4096;

    [[noreturn]] void become_child(pid_t parent, char** arguments, char** environment) const {
        if (setpgid(0, group_.id()) != 0) _exit(127);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent) _exit(127);
        // When memory runs out, the kernel should take this process and not its parent.
        int const score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
        [[maybe_unused]] auto ignored = write(score, "1000", 4);
        // A background group that read the terminal would be stopped.
        int const nothing = open("/dev/null", O_RDWR);
        dup2(nothing, STDIN_FILENO);
        dup2(command_.output == output_use::shown     ? output_.write.get()
             : command_.output == output_use::replied ? reply_.write.get()
                                                      : nothing,
             STDOUT_FILENO);
        dup2(output_.write.get(), STDERR_FILENO);
        if (!command_.variable.empty()) fcntl(reply_.write.get(), F_SETFD, 0);
        fcntl(command_.turns_fd, F_SETFD, 0);
        cpus_.bind_this_thread();
        ignored = chdir(command_.directory.c_str());
        execve(command_.program.c_str(), arguments, environment);
        constexpr std::string_view failed = "runsheet: cannot execute the program\n";
        ignored = write(STDERR_FILENO, failed.data(), failed.size());
        _exit(127);
    }

    /// It stays to be waited for.
    [[nodiscard]] bool has_changed(int how) const {
        siginfo_t changed{};
        return waitid(P_PID, static_cast<id_t>(pid_), &changed, how | WNOHANG | WNOWAIT) == 0 &&
               changed.si_pid != 0;
    }

    [[nodiscard]] std::chrono::nanoseconds time_queued() const {
        std::array<char, 128> text{};
        unique_fd const file{
            open(concat({"/proc/", pid_, "/schedstat"}).c_str(), O_RDONLY | O_CLOEXEC)};
        char const* const second = read(file.get(), text.data(), text.size() - 1) > 0
                                       ? std::strchr(text.data(), ' ')
                                       : nullptr;
        return std::chrono::nanoseconds{second != nullptr ? std::strtoll(second, nullptr, 10) : 0};
    }

    /// A kill can end a write halfway, and a stop cannot.
    void stop_first() const {
        kill(-group_.id(), SIGSTOP);
        for (int tries = 0; tries < 200 && !has_changed(WSTOPPED | WEXITED); ++tries)
            poll(nullptr, 0, 1);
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
    void read_pipes(pollfd const& of_output, pollfd const& of_reply) {
        auto const take = [&](pollfd const& ready, unique_fd& from) -> std::string_view {
            if (ready.revents == 0) return {};
            block_.resize(static_cast<std::size_t>(std::max(fcntl(ready.fd, F_GETPIPE_SZ), 4096)));
            auto const size =
                uninterrupted([&] { return read(ready.fd, block_.data(), block_.size()); });
            if (size > 0) return {block_.data(), static_cast<std::size_t>(size)};
            from = {};
            return {};
        };
        result_.reply += take(of_reply, reply_.read);
        auto const output = take(of_output, output_.read);
        auto& tail = result_.output_tail;
        tail += output;
        tail.erase(0, tail.size() - std::min(tail.size(), tail_size));
        if (command_.on_output) command_.on_output(output);
    }

    child_command command_;
    cpu_mask cpus_ = cpus_at_load.with_openmp_places().narrowed_to(command_.only_cpu);
    process_group group_; // Before the pipes, so that its keeper holds neither.
    pipe_ends output_;
    pipe_ends reply_;
    pid_t pid_ = 0; ///< 0 once it has ended.
    unique_fd ended_;
    clock::time_point looked_;
    std::string block_;
    child_result result_;
};

} // namespace runsheet::detail
