#pragma once

// As `std::mutex` and `std::lock_guard`, for the headers that every benchmark file parses.

#include <pthread.h>

namespace runsheet::detail {

class plain_mutex {
public:
    constexpr plain_mutex() = default;
    plain_mutex(plain_mutex const&) = delete;
    plain_mutex& operator=(plain_mutex const&) = delete;
    ~plain_mutex() = default;

    void lock() { pthread_mutex_lock(&handle_); }
    void unlock() { pthread_mutex_unlock(&handle_); }

private:
    pthread_mutex_t handle_ = PTHREAD_MUTEX_INITIALIZER;
};

template <class Mutex>
class locked {
public:
    explicit locked(Mutex& mutex) : mutex_{&mutex} { mutex.lock(); }
    locked(locked const&) = delete;
    locked& operator=(locked const&) = delete;
    ~locked() { mutex_->unlock(); }

private:
    Mutex* mutex_;
};

} // namespace runsheet::detail
