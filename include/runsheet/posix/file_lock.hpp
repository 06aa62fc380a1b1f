#pragma once
// The lock under which lines are appended. A holder that has been stopped must not hold up others.
#include <runsheet/posix/file.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/vfs.h>

namespace runsheet::detail {

/// Only on these file systems does the kernel keep appends apart without a lock.
template <class = if_used>
inline bool is_local(int fd) {
    constexpr std::array<std::uint32_t, 6> local{EXT4_SUPER_MAGIC,  XFS_SUPER_MAGIC,
                                                 BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,
                                                 TMPFS_MAGIC,       OVERLAYFS_SUPER_MAGIC};
    struct statfs system{};
    return fstatfs(fd, &system) == 0 &&
           std::count(local.begin(), local.end(), static_cast<std::uint32_t>(system.f_type)) != 0;
}

/// Holds a `flock`, if it can be had within a second, or 30 on a network's file system.
class file_lock {
public:
    explicit file_lock(int fd) : fd_{fd}, held_{try_lock() || (errno == EWOULDBLOCK && wait())} {}
    file_lock(file_lock const&) = delete;
    file_lock& operator=(file_lock const&) = delete;
    // Closing is not enough: a child forked meanwhile would go on holding the lock.
    ~file_lock() { flock(fd_, LOCK_UN); }

    /// False also on a file system that has no locks.
    [[nodiscard]] bool held() const { return held_; }

private:
    using clock = std::chrono::steady_clock;

    [[nodiscard]] bool try_lock() const {
        return uninterrupted([&] { return flock(fd_, LOCK_EX | LOCK_NB); }) == 0;
    }

    /// A file that was waited for in vain is not waited for again until a minute has passed.
    template <class = if_used>
    [[nodiscard]] bool wait() const {
        static std::array<std::atomic<clock::rep>, 64> ignored_until{};
        auto& skip_until = ignored_until[identity_of(fd_).value_or(file_identity{}).second % 64];
        auto const began = clock::now();
        if (began.time_since_epoch().count() < skip_until) return false;
        std::chrono::seconds const patience{is_local(fd_) ? 1 : 30};
        for (timespec const pause{0, 50'000}; clock::now() - began < patience;) {
            nanosleep(&pause, nullptr);
            if (try_lock()) return true;
        }
        skip_until = (clock::now() + std::chrono::minutes{1}).time_since_epoch().count();
        return false;
    }

    int fd_;
    bool held_;
};

} // namespace runsheet::detail
