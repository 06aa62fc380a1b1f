#pragma once
// Runs git, and other commands, in a folder that is named and never assumed.
#include "pairs/program_line.hpp"

#include <runsheet/format/take_until.hpp>
#include <runsheet/posix/programs.hpp>

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

using std::filesystem::path;

/// It fails if the folder is not there. A hook of git's has variables that would lead any git to
/// the user's own index, so it runs without them. `words` may start with `NAME=VALUE`.
inline child_command command_in(path const& folder, std::vector<std::string> words) {
    for (char const* const name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
                                   "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"})
        words.insert(words.begin(), {"-u", name});
    words.insert(words.begin(), {"-C", folder});
    return asking(std::move(words));
}

/// Git refused.
struct git_error : std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

/// What it prints, less the last line end. Throws `git_error` with its complaint.
inline std::string git(path const& folder, std::vector<std::string> const& arguments) {
    std::vector<std::string> words{"git", "-c", "core.hooksPath=/dev/null"};
    words.insert(words.end(), arguments.begin(), arguments.end());
    child_result child = run_to_end(command_in(folder, words));
    if (!child.ended_well())
        throw git_error{"git in " + folder.string() + ' ' + describe_end(child)};
    if (child.reply.ends_with('\n')) child.reply.pop_back();
    return std::move(child.reply);
}

inline void write_file(path const& file, std::string const& text) {
    write_all(create_file(file, O_WRONLY | O_TRUNC).get(), text, file.string());
}

inline std::vector<std::string> split_at(char end, std::string_view text) {
    std::vector<std::string> parts;
    while (!text.empty()) parts.emplace_back(take_until(text, {&end, 1}));
    return parts;
}

/// A commit, or the work tree as it is on top of that commit.
struct revision {
    std::string commit;
    bool is_work_tree = false;

    [[nodiscard]] std::string name() const {
        return is_work_tree ? "the work tree" : commit.substr(0, 10);
    }
};

/// The one that the working directory is in. Nothing here writes to it.
struct repository {
    path top = git(".", {"rev-parse", "--show-toplevel"});
    path prefix =
        git(".", {"rev-parse", "--show-prefix"}); ///< From there to the working directory.

    [[nodiscard]] revision named(std::string const& name) const try {
        return {
            git(top, {"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"})};
    } catch (git_error const&) {
        throw std::invalid_argument{name + " is no revision of " + top.string() +
                                    "; name one commit, and fetch it if the clone is shallow"};
    }

    [[nodiscard]] revision work_tree() const { return {named("HEAD").commit, true}; }

    [[nodiscard]] std::string subject_of(std::string const& commit) const {
        return git(top, {"log", "-1", "--no-show-signature", "--format=%s", commit, "--"});
    }
};

} // namespace runsheet::detail::analyzer
