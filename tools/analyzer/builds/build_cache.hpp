#pragma once
// The few folders in which revisions are built, and kept for the next time.
#include "builds/git.hpp"

#include <runsheet/posix/environment.hpp>
#include <runsheet/results/settings.hpp>

#include <algorithm>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <sys/file.h>
#include <tuple>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// For all repositories together. Their names are equally long, and so are the paths in a build.
inline constexpr int kept_builds = 8;

/// What a folder holds. All is empty while it is being changed.
struct build_label {
    std::string recipe{};       ///< The repository, the command and the settings.
    std::string stamp{};        ///< The files.
    std::string descriptions{}; ///< Those of them that describe the build.
};

/// One of the folders, which is this process's alone for as long as this lives.
class build_slot {
public:
    /// The one that has just that, or else one that is empty, or else the one that has gone unused
    /// for longest. Where a build `can_follow` another of its recipe, two of those are enough.
    static build_slot take(build_label const& wanted, bool can_follow) {
        std::vector<build_slot> free;
        std::ptrdiff_t related = 0;
        for (int number = 0; number < kept_builds; ++number) {
            build_slot one{cache_folder() / std::to_string(number)};
            bool const is_free = flock(one.lock_.get(), LOCK_EX | LOCK_NB) == 0;
            related += one.label().recipe == wanted.recipe ? 1 : 0;
            if (is_free) free.push_back(std::move(one));
        }
        if (free.empty())
            throw std::runtime_error{"every build in " + cache_folder().string() +
                                     " is in use; wait, or set XDG_CACHE_HOME to another folder"};
        return std::move(*std::ranges::min_element(free, {}, [&](build_slot const& one) {
            build_label const held = one.label();
            bool const is_related = held.recipe == wanted.recipe;
            std::error_code never_used;
            return std::tuple{!is_related || held.stamp != wanted.stamp,
                              !is_related || !can_follow || related < 2,
                              std::filesystem::last_write_time(one.label_file(), never_used)};
        }));
    }

    [[nodiscard]] path const& folder() const { return folder_; }

    [[nodiscard]] build_label label() const {
        auto lines = split_at('\n', system_file(label_file()));
        lines.resize(3);
        return {lines[0], lines[1], lines[2]};
    }

    void relabel(build_label const& now) const {
        write_file(label_file(),
                   concat({now.recipe, "\n", now.stamp, "\n", now.descriptions, "\n"}));
    }

private:
    explicit build_slot(path folder)
        : folder_{std::move(folder)}, lock_{create_file(folder_.string() + ".lock", O_RDWR)} {}

    static path cache_folder() {
        path const given = environment("XDG_CACHE_HOME"), home = environment("HOME");
        if (!given.is_absolute() && !home.is_absolute())
            throw std::invalid_argument{"builds need a folder; set HOME or XDG_CACHE_HOME"};
        return (given.is_absolute() ? given : home / ".cache") / "runsheet/builds";
    }

    [[nodiscard]] path label_file() const { return folder_ / "label"; }

    path folder_;
    unique_fd lock_;
};

} // namespace runsheet::detail::analyzer
