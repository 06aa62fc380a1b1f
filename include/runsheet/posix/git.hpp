#pragma once
// Asks git about the repository that the working directory is in.
#include <runsheet/schema/concat.hpp>

#include <array>
#include <cstdio>
#include <string>

namespace runsheet::detail {

/// What git prints. Empty where there is no git, or no repository. A shell reads `arguments`, so
/// they must hold no text of a user's.
inline std::string ask_git(char const* arguments) {
    std::string answer;
    // NOLINTNEXTLINE(bugprone-command-processor)
    FILE* const pipe = popen(concat({"git ", arguments, " 2>/dev/null </dev/null"}).c_str(), "re");
    if (pipe == nullptr) return answer;
    std::array<char, 4096> block{};
    while (std::fgets(block.data(), block.size(), pipe) != nullptr) answer += block.data();
    pclose(pipe);
    return answer;
}

} // namespace runsheet::detail
