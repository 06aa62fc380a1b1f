#pragma once

// Whatever leads a revision's build or program back to the user's own tree would make both sides
// the same, and so hide any change.

#include "builds/git.hpp"

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// A path to what git ignores, such as an installed library, is not in a copy.
enum class moving : std::uint8_t { what_is_there, everything };

/// `text` with its paths into the tree `home` leading into `copy`.
std::string moved_paths(std::string text, path const& home, path const& copy, moving which);

/// The variables of the environment that that changes, as `NAME=VALUE`.
std::vector<std::string> moved_variables(path const& home, path const& copy);

/// Throws if a word of `command` is a full path into `home`.
void refuse_own_paths(std::string const& command, path const& home);

/// Throws if `run` is Python's, and that would import `home` wherever it ran.
void refuse_editable_install(std::string const& run, path const& home);

/// Throws if a build that `began` then has written a file of `run` that is outside its `folder`.
void refuse_shared_output(std::string const& run, path const& folder,
                          std::filesystem::file_time_type began);

} // namespace runsheet::detail::analyzer
