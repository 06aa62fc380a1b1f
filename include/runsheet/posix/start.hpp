#pragma once
// How this process was started. A child that runs the program again starts the same way, or what
// `main` and the libraries change would be changed twice, or sooner than in a direct start.
#include <runsheet/posix/file.hpp>
#include <runsheet/schema/concat.hpp>

#include <cstdlib>
#include <string>
#include <vector>

#include <unistd.h>

namespace runsheet::detail {

/// Of a file in /proc that ends each with a zero byte.
inline std::vector<std::string> texts_in(char const* path) {
    std::vector<std::string> texts;
    std::string const all = read_file(path);
    for (std::size_t at = 0; at < all.size(); at += texts.back().size() + 1)
        texts.emplace_back(all.c_str() + at);
    return texts;
}

/// Whatever `main` has since removed.
inline std::vector<std::string> original_arguments() { return texts_in("/proc/self/cmdline"); }

/// As `NAME=VALUE`: those of the start, and those from `export_variable`.
inline std::vector<std::string>& variables_for_children() {
    static auto all = [] {
        if (access("/proc/self/environ", R_OK) == 0) return texts_in("/proc/self/environ");
        // A program with capabilities, as for a GPU's counters, may not read that file.
        std::vector<std::string> current;
        for (char** entry = environ; *entry != nullptr; ++entry) current.emplace_back(*entry);
        return current;
    }();
    return all;
}

/// Sets a variable here, and from the start of each child. One that is set stays, unless
/// `replaces`.
inline void export_variable(std::string const& name, std::string const& value, bool replaces) {
    if (!replaces && std::getenv(name.c_str()) != nullptr) return;
    setenv(name.c_str(), value.c_str(), 1);
    std::string const start = concat({name, "="});
    std::erase_if(variables_for_children(),
                  [&](std::string const& entry) { return entry.starts_with(start); });
    variables_for_children().push_back(start + value);
}

} // namespace runsheet::detail
