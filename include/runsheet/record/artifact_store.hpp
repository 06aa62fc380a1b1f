#pragma once
#include <runsheet/format/sha256.hpp>
#include <runsheet/posix/append_lines.hpp>
#include <runsheet/posix/file.hpp>
#include <runsheet/record/run_id.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/schema/if_used.hpp>

#include <cstdio>
#include <dirent.h>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace runsheet::detail {

inline std::string partial_prefix(pid_t group) { return concat({".partial-", group, "-"}); }

/// Of the processes of a group that has been killed.
template <class = if_used>
inline void remove_partial_artifacts(std::string const& folder, pid_t group) {
    std::unique_ptr<DIR, int (*)(DIR*)> const listing{
        opendir((concat({folder, "/artifacts"})).c_str()), closedir};
    while (dirent const* const entry = listing ? readdir(listing.get()) : nullptr) {
        if (std::string_view{entry->d_name}.starts_with(partial_prefix(group)))
            unlinkat(dirfd(listing.get()), entry->d_name, 0);
    }
}

/// Stores `text` unless it is there already, and returns its path within `folder`.
template <class = if_used>
inline std::string store_artifact(std::string const& folder, std::string_view text) {
    std::string link = concat({"artifacts/", short_digest(text), ".txt"});
    std::string const path = concat({folder, "/", link});
    struct stat existing{};
    if (stat(path.c_str(), &existing) == 0 && std::cmp_equal(existing.st_size, text.size()))
        return link;
    // Renamed into place, so that a file with a hash for its name is always whole.
    std::string const partial =
        concat({folder, "/artifacts/", partial_prefix(getpgrp()), random_name()});
    signals_blocked const blocked;
    require_room(text.size(), path);
    try {
        write_all(create_file(partial, O_WRONLY | O_EXCL).get(), text, path);
        if (std::rename(partial.c_str(), path.c_str()) != 0) throw_errno("write", path);
    } catch (...) {
        unlink(partial.c_str());
        throw;
    }
    return link;
}

} // namespace runsheet::detail
