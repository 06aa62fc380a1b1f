#pragma once
#include <runsheet/posix/undisturbed.hpp>

#include <atomic>
#include <sched.h>
#include <unistd.h>

namespace runsheet::detail {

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
    // Yielding alone would never let a holder of lower priority run.
    [[gnu::noinline]] void wait_for_it() {
        caller_undisturbed const quietly;
        for (int tries = 0; held_.exchange(true, std::memory_order_acquire);)
            tries < 100 ? (++tries, sched_yield()) : usleep(50);
    }

    std::atomic<bool> held_{false};
};

} // namespace runsheet::detail
