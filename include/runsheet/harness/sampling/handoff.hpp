#pragma once
// Times how long CPUs take to pass a cache line. The host of a virtual machine moves its CPUs
// between chiplets for minutes at a time, which slows work on several threads, and not the
// reference workload.
#include <runsheet/measure/clock_probes.hpp>
#include <runsheet/posix/cpus.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <ctime>
#include <optional>
#include <system_error>
#include <thread>
#include <vector>

namespace runsheet::detail {

/// Two threads that count up in turns.
class rally {
public:
    /// Plays the even counts or the odd ones. Returns the seconds of a round trip in the quickest
    /// batch, or nothing if the two threads did not get to run at once.
    std::optional<double> play(unsigned parity) {
        auto quickest = clock::duration::max();
        for (unsigned batch = 0, own = parity; batch < batches; ++batch) {
            auto const began = clock::now();
            for (unsigned trip = 0; trip < trips; ++trip, own += 2) {
                for (unsigned spins = 1; count_ != own; ++spins) {
                    if (spins % 4096 == 0 && clock::now() > deadline_) return std::nullopt;
                }
                count_ = own + 1;
            }
            quickest = std::min(quickest, clock::now() - began);
        }
        return std::chrono::duration<double>{quickest}.count() / trips;
    }

private:
    using clock = std::chrono::steady_clock;
    static constexpr unsigned batches = 8, trips = 100;

    alignas(128) std::atomic<unsigned> count_ = 0;
    clock::time_point deadline_ = clock::now() + std::chrono::milliseconds{25};
};

/// The mean seconds of a round trip from the first of `cpus` to up to four others. Empty where
/// there is one CPU, or where they are too busy.
inline std::optional<double> time_handoff(cpu_mask const& cpus) try {
    std::vector<int> const numbers = cpus.numbers();
    if (numbers.size() < 2) return std::nullopt;
    std::size_t const others = numbers.size() - 1, pairs = std::min<std::size_t>(others, 4);
    cpu_mask const own = cpu_mask::of_this_thread();
    double sum = 0;
    for (std::size_t pair = 1; pair <= pairs; ++pair) {
        rally game;
        std::thread partner{[&] {
            cpus.narrowed_to(numbers[others * pair / pairs]).bind_this_thread();
            game.play(1);
        }};
        cpus.narrowed_to(numbers.front()).bind_this_thread();
        auto const time = game.play(0);
        own.bind_this_thread();
        partner.join();
        if (!time) return std::nullopt;
        sum += *time;
    }
    return sum / static_cast<double>(pairs);
} catch (std::system_error const&) { // The process may have no more threads.
    return std::nullopt;
}

/// Make it before the samples, and ask it after them.
class handoff_watch {
public:
    /// Empty unless other threads have done a share of the work.
    [[nodiscard]] std::optional<double> time() const {
        auto const all = read_clock(CLOCK_PROCESS_CPUTIME_ID) - all_;
        auto const own = read_clock(CLOCK_THREAD_CPUTIME_ID) - own_;
        if (all <= 1.1 * own) return std::nullopt;
        return time_handoff(cpu_mask::of_this_thread().with_openmp_places());
    }

private:
    // The thread's span holds the process's, so one thread alone never seems to be more.
    std::chrono::nanoseconds own_ = read_clock(CLOCK_THREAD_CPUTIME_ID);
    std::chrono::nanoseconds all_ = read_clock(CLOCK_PROCESS_CPUTIME_ID);
};

} // namespace runsheet::detail
