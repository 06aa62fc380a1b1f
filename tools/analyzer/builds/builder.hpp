#pragma once
// From a revision to a program that can be run.
#include "builds/build_cache.hpp"
#include "builds/build_system.hpp"
#include "builds/git.hpp"
#include "pairs/program_line.hpp"

#include <set>
#include <stdexcept>
#include <string>
#include <utility>

namespace runsheet::detail::analyzer {

/// The flags `--build` and `--run`. Both run where the working directory is, in a revision's copy.
struct build_options {
    std::string build{};
    std::string run{};
};

/// It says why, with the end of the build's output.
struct build_failure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Its folder stays as it is while this lives.
struct built_revision {
    build_slot slot;
    program_line program;
};

class builder {
public:
    /// For revisions from the `oldest` to the `newest`. Throws for commands that would reach the
    /// user's own tree, and so no revision.
    builder(repository const& source, build_options options, revision const& oldest,
            revision const& newest);

    /// The command runs even where an earlier process left the build, since only it knows what else
    /// it depends on. Throws `build_failure` or `git_error`.
    [[nodiscard]] built_revision build(revision const& wanted);

private:
    void fill(build_slot const& slot, revision const& wanted, build_label label) const;
    void run_steps(build_slot const& slot, revision const& wanted) const;

    repository const* source_;
    build_options options_;
    build_system system_;
    std::set<std::pair<path, std::string>> built_; ///< Each folder and stamp that this has built.
};

} // namespace runsheet::detail::analyzer
