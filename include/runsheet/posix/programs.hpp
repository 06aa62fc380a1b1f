#pragma once
// Finds the machine's own programs, and asks them things.
#include <runsheet/format/take_until.hpp>
#include <runsheet/posix/child.hpp>
#include <runsheet/posix/environment.hpp>

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// Empty where no folder of PATH has it.
inline std::string find_program(std::string const& name) {
    std::string const all = environment("PATH");
    for (std::string_view folders = all; !folders.empty();) {
        std::string const path = std::filesystem::path{take_until(folders, ":")} / name;
        if (access(path.c_str(), X_OK) == 0) return absolute_path(path);
    }
    return {};
}

/// Runs `words` as a shell would find them. What it prints is the reply.
inline child_command asking(std::vector<std::string> words, std::string directory = ".") {
    words.insert(words.begin(), "env");
    return {.program = "/usr/bin/env",
            .arguments = std::move(words),
            .directory = std::move(directory),
            .output = output_use::replied};
}

} // namespace runsheet::detail
