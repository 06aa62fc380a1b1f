#pragma once
#include <runsheet/posix/undisturbed.hpp>

#include <atomic>
#include <sched.h>
#include <unistd.h>

namespace runsheet::detail {

/// The pauses of a thread that polls. Yielding alone would never let one of lower priority run.
class backoff {
public:
    void wait() { yields_ < 100 ? (++yields_, sched_yield()) : usleep(50); }

private:
    int yields_ = 0;
};

/// For what one thread changes all the time, and others read seldom. It costs one atomic
/// instruction where a `std::mutex` costs two, and ThreadSanitizer lets any number be held at once.
class spin_lock {
public:
    void lock() {
        if (held_.exchange(true, std::memory_order_acquire)) [[unlikely]]
            wait_for_it();
    }
    void unlock() { held_.store(false, std::memory_order_release); }

private:
    [[gnu::noinline]] void wait_for_it() {
        caller_undisturbed const quietly;
        for (backoff pause; held_.exchange(true, std::memory_order_acquire);) pause.wait();
    }

    std::atomic<bool> held_{false};
};

} // namespace runsheet::detail
