#pragma once
// Notices samples whose wall time holds a wait for a CPU. Long samples all lose the same share, so
// their noise does not show it.
#include <runsheet/measure/clock_probes.hpp>
#include <runsheet/schema/combined.hpp>

#include <chrono>
#include <ctime>
#include <sys/resource.h>

namespace runsheet::detail {

class preemption_watch {
public:
    void start() { began_ = now(); }
    void stop() { ended_ = now(); }
    static combined<> collect() { return {}; }

    /// How much of `wall`, which was timed between `start` and `stop`, was a wait for a CPU. A
    /// thread that never blocked was waiting whenever it did not run. Of one that blocked, none is
    /// known.
    [[nodiscard]] std::chrono::duration<double> wait_in(std::chrono::duration<double> wall) const {
        auto const idle = wall - (ended_.running - began_.running);
        return ended_.blocks == began_.blocks && idle.count() > 0 ? idle : idle.zero();
    }

private:
    /// What the thread has used so far.
    struct thread_usage {
        std::chrono::nanoseconds running{};
        long blocks = 0;
    };

    static thread_usage now() {
        rusage used{};
        getrusage(RUSAGE_THREAD, &used);
        return {read_clock(CLOCK_THREAD_CPUTIME_ID), used.ru_nvcsw};
    }

    thread_usage began_, ended_;
};

} // namespace runsheet::detail
