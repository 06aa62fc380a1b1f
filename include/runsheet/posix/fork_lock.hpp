#pragma once
// A child has only the thread that forked, so a lock that another thread held would never open.
// Here fork waits until no thread is making a shared object, or is inside one.
#include <runsheet/posix/mutex.hpp>

#include <pthread.h>

namespace runsheet::detail {

/// `before_fork` takes the object's lock, and `after_fork(in_child)` releases it.
template <class T>
concept prepares_for_forks = requires(T& object) {
    object.before_fork();
    object.after_fork(true);
};

/// Each module has its own, since a fork's handlers go when the module that added them unloads.
/// Never take it while holding a shared object's lock.
class [[gnu::visibility("hidden")]] fork_lock {
public:
    void lock() { mutex_.lock(); }
    void unlock() { mutex_.unlock(); }

    /// The caller holds this lock, and `object` is never destroyed. One that says `is_locked_first`
    /// may take the others' locks under its own.
    template <prepares_for_forks T>
    void watch(T& object) {
        constexpr bool leads = requires { T::is_locked_first; };
        watched*& place = has_leader_ && !leads ? first_->next : first_;
        has_leader_ = has_leader_ || leads;
        place = new watched{
            &object, [](void* shared) { static_cast<T*>(shared)->before_fork(); },
            [](void* shared, bool in_child) { static_cast<T*>(shared)->after_fork(in_child); },
            place};
    }

    /// Has every later fork take this module's lock.
    static bool hook();

private:
    struct watched {
        void* object;
        void (*before)(void*);
        void (*after)(void*, bool);
        watched* next;
    };

    void before_fork() {
        lock();
        for (auto const* entry = first_; entry != nullptr; entry = entry->next)
            entry->before(entry->object);
    }

    void after_fork(bool in_child) {
        for (auto const* entry = first_; entry != nullptr; entry = entry->next)
            entry->after(entry->object, in_child);
        unlock();
    }

    plain_mutex mutex_;
    watched* first_ = nullptr;
    bool has_leader_ = false;
};

[[gnu::visibility("hidden")]] inline constinit fork_lock forks;

inline bool fork_lock::hook() {
    return pthread_atfork([] { forks.before_fork(); }, [] { forks.after_fork(false); },
                          [] { forks.after_fork(true); }) == 0;
}

// As the module loads, since a fork that is under way leaves out a handler that is added meanwhile.
[[gnu::visibility("hidden")]] inline bool const forks_are_hooked = fork_lock::hook();

} // namespace runsheet::detail
