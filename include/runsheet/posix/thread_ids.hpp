#pragma once
#include <runsheet/schema/if_used.hpp>

#include <cstdlib>
#include <dirent.h>
#include <memory>
#include <sys/types.h>
#include <vector>

namespace runsheet::detail {

/// The process's threads; none if /proc cannot be read.
template <class = if_used>
inline std::vector<pid_t> thread_ids() {
    std::vector<pid_t> ids;
    std::unique_ptr<DIR, int (*)(DIR*)> const folder{opendir("/proc/self/task"), closedir};
    while (dirent const* const entry = folder ? readdir(folder.get()) : nullptr) {
        auto const id = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
        if (id != 0) ids.push_back(id);
    }
    return ids;
}

} // namespace runsheet::detail
