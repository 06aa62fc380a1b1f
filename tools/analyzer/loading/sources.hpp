#pragma once
// From the paths on a command line to the files that they stand for.
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail::analyzer {

/// One file to read.
struct source {
    std::string path;     ///< `-` is standard input.
    std::string folder{}; ///< The argument that it was found under, if it was not named itself.
};

/// 32 hex digits and `.txt`. A folder's name would not do: CI systems call theirs `artifacts` too.
inline bool is_artifact_name(std::string_view name) {
    return name.find_first_not_of("0123456789abcdef") == 32 && name.substr(32) == ".txt";
}

/// A folder stands for the files below it.
std::vector<source> sources_of(std::vector<std::string> const& paths);

/// 0 where it is not known.
std::uintmax_t size_of(std::vector<source> const& sources);

} // namespace runsheet::detail::analyzer
