#pragma once
// A round's side of taking turns with other processes.
#include <runsheet/harness/sampling/heap_start.hpp>
#include <runsheet/measure/clock_probes.hpp>
#include <runsheet/measure/driver.hpp>
#include <runsheet/measure/sampling.hpp>
#include <runsheet/posix/cpus.hpp>
#include <runsheet/posix/file.hpp>
#include <runsheet/turns/protocol.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <sched.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <sys/socket.h>
#include <unistd.h>

namespace runsheet::detail {

/// How a child exits that has no way left to say more.
inline constexpr int exit_pipe_closed = 121;

/// How many untimed calls bring back the caches that others have used, before a sample of
/// `iterations` that takes `time`. One of 20 ms does not feel those. It varies by `lot`, or a stall
/// that comes every so many calls could always fall in them.
inline std::uint64_t calls_to_warm(std::uint64_t iterations, seconds time, std::uint64_t lot) {
    if (time >= seconds{0.02}) return 0;
    return 1 + iterations / 20 + lot % (2 + iterations / 10);
}

/// With no socket, every turn is its own at once.
class turn_taker {
public:
    turn_taker(int socket, seconds time_limit)
        : socket_{socket}, identity_{identity_of(socket)}, time_limit_{time_limit} {
        fcntl(socket, F_SETFD, FD_CLOEXEC);
    }

    /// Ends this turn, and waits for the next. Returns the greatest `value` of all who take it.
    std::uint64_t await(stage next, std::uint64_t value = 0) {
        // A benchmark that forks may come here twice.
        if (!identity_ || getpid() != process_) return value;
        // The number may by now be that of one of the benchmark's own files.
        if (identity_of(socket_) != identity_) _exit(exit_pipe_closed);
        auto const began = std::chrono::steady_clock::now();
        rusage used{};
        getrusage(RUSAGE_SELF, &used);
        turn_call const call{next,
                             process_,
                             works_alone() ? sched_getcpu() : -1,
                             __libc_single_threaded == 0 ? 1U : 0U,
                             value,
                             static_cast<std::uint64_t>(used.ru_maxrss) * 1024,
                             time_limit_.count()};
        int const cpu = grant_.cpu;
        send(socket_, &call, sizeof call, MSG_NOSIGNAL);
        if (uninterrupted([&] { return recv(socket_, &grant_, sizeof grant_, 0); }) !=
            sizeof grant_)
            _exit(exit_pipe_closed);
        if (grant_.cpu != cpu) {
            if (cpu < 0) own_cpus_ = cpu_mask::of_this_thread();
            own_cpus_.narrowed_to(grant_.cpu).bind_this_thread();
        }
        waited_ += std::chrono::steady_clock::now() - began;
        return grant_.most;
    }

    /// Call it before the set-up, and before the first call. Each time, the whole company then
    /// allocates from one place in a page, which is drawn by lot.
    void place_heap() {
        if (has_company()) start_heap_at(std::size_t{grant_.lot >> (8 * heaps_placed_++)} * 16);
    }

    void limit_time_to(seconds limit) { time_limit_ = limit; }

    /// From now on, the work that is done is the body's.
    void watch_body() { before_body_ = cpu_times::now(); }

    [[nodiscard]] bool has_company() const { return grant_.company != 0; }
    /// The most time that any of the company had had when this turn began.
    [[nodiscard]] seconds longest() const { return seconds{grant_.longest}; }
    [[nodiscard]] seconds waited() const { return waited_; }

    [[nodiscard]] std::uint64_t lot() const { return grant_.lot; }

private:
    struct cpu_times {
        std::chrono::nanoseconds own{};
        std::chrono::nanoseconds all{};

        static cpu_times now() {
            return {read_clock(CLOCK_THREAD_CPUTIME_ID),
                    read_clock(CLOCK_PROCESS_CPUTIME_ID) + children_cpu_time()};
        }
    };

    /// Whether one CPU is all that the body has used.
    [[nodiscard]] bool works_alone() const {
        cpu_times const now = cpu_times::now();
        return loaded_driver() == nullptr &&
               now.all - before_body_.all < 1.02 * (now.own - before_body_.own);
    }

    int socket_;
    std::optional<file_identity> identity_;
    seconds time_limit_;
    pid_t process_ = getpid();
    turn_grant grant_;
    cpu_mask own_cpus_;
    cpu_times before_body_;
    seconds waited_{};
    unsigned heaps_placed_ = 0;
};

} // namespace runsheet::detail
