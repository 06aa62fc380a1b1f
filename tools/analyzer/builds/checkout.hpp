#pragma once
// Puts a revision's files into a folder of their own, from what the user's repository holds.
#include "builds/git.hpp"

#include <string>

namespace runsheet::detail::analyzer {

/// Equal only while the files that `check_out` would give are the same.
std::string stamp_of(path const& source, revision const& wanted);

/// With its submodules. `into` may hold another revision: then only files that differ are written,
/// and those that git ignores stay, as does the folder `kept`, which is relative to it.
void check_out(path const& source, revision const& wanted, path const& into, path const& kept = {});

/// Links the subprojects that Meson has fetched into `source`, where `into` asks for the same.
void borrow_subprojects(path const& source, path const& into);

} // namespace runsheet::detail::analyzer
