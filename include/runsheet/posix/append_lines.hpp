#pragma once
#include <runsheet/posix/file.hpp>
#include <runsheet/posix/file_lock.hpp>
#include <runsheet/schema/if_used.hpp>

#include <csignal>
#include <cstdint>
#include <string>
#include <string_view>
#include <sys/stat.h>
#include <unistd.h>

namespace runsheet::detail {

/// Holds off this thread's signals, so that Ctrl-C cannot tear a write and Ctrl-Z cannot keep a
/// lock.
class signals_blocked {
public:
    signals_blocked() {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &before_);
    }
    signals_blocked(signals_blocked const&) = delete;
    signals_blocked& operator=(signals_blocked const&) = delete;
    ~signals_blocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
    sigset_t before_{};
};

/// Whether a write has reached the kernel when it returns, or the disk as well.
enum class durability : std::uint8_t { cached, on_disk };

/// Appends `lines`, which end in a newline, under a lock and on a fresh line: all of them, or on
/// failure none. The file is opened each time, so one that was moved or deleted starts anew.
template <class = if_used>
inline void append_lines(std::string const& path, std::string_view lines, durability wanted) {
    unique_fd const file = create_file(path, O_RDWR | O_APPEND);
    {
        file_lock const lock{file.get()};
        signals_blocked const blocked;
        struct stat before{};
        if (fstat(file.get(), &before) != 0) throw_errno("write", path);
        char last = '\n';
        if (before.st_size > 0 && pread(file.get(), &last, 1, before.st_size - 1) < 0) {
            throw_errno("read", path);
        }
        require_room(static_cast<std::size_t>(before.st_size) + lines.size() + 1, path);
        try {
            write_all(file.get(), last == '\n' ? "" : "\n", path);
            write_all(file.get(), lines, path);
        } catch (...) {
            // Under the lock, everything past the old end is this call's own fragment.
            [[maybe_unused]] bool const undone =
                lock.held() && ftruncate(file.get(), before.st_size) == 0;
            throw;
        }
    }
    if (wanted == durability::on_disk && fdatasync(file.get()) != 0 && errno != EINVAL) {
        throw_errno("write", path);
    }
}

} // namespace runsheet::detail
