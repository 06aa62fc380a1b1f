#pragma once

#include <runsheet/format/sha256.hpp>
#include <runsheet/harness/experiments.hpp>
#include <runsheet/harness/options.hpp>
#include <runsheet/posix/file.hpp>

#include <cerrno>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include <fcntl.h>

namespace runsheet::detail {

/// Says which runs are alive: each holds one byte of a hidden, empty file. The kernel lets go of a
/// POSIX record lock when its process dies, and no child inherits it.
class run_locks {
public:
    /// A dry run only looks, and creates nothing.
    run_locks(options const& flags, std::vector<experiment> const& chosen)
        : only_look_{flags.dry_run} {
        // Partitions of one run go side by side; two builds doing the same experiments do not.
        for (auto const& planned : chosen) experiments_.add(json_of(planned.id));
        std::string const path = flags.lock_path();
        file_ = only_look_ ? unique_fd{open(path.c_str(), O_RDONLY | O_CLOEXEC)}
                           : create_file(path, O_RDWR);
    }

    /// False if another process is running `run`. Empty on a file system that has no locks.
    [[nodiscard]] std::optional<bool> claim(std::string const& run) const {
        if (!file_) return true;
        struct flock byte{};
        byte.l_type = F_WRLCK;
        byte.l_start =
            std::strtoll(sha256{experiments_}.add(run).hex().erase(15).c_str(), nullptr, 16);
        byte.l_len = 1;
        if (fcntl(file_.get(), only_look_ ? F_GETLK : F_SETLK, &byte) == 0) {
            return !only_look_ || byte.l_type == F_UNLCK;
        }
        return errno == EAGAIN || errno == EACCES ? std::optional{false} : std::nullopt;
    }

private:
    sha256 experiments_;
    bool only_look_;
    unique_fd file_;
};

} // namespace runsheet::detail
