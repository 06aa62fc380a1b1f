#pragma once
// How a program that the user named is started.
#include <runsheet/posix/child.hpp>
#include <runsheet/posix/programs.hpp>

#include <filesystem>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// A signal has asked the command to end.
struct interrupted : std::runtime_error {
    interrupted() : std::runtime_error{"interrupted"} {}
};

/// Throws `interrupted`.
inline child_result run_to_end(child_command command) {
    child_result child = child_process{std::move(command)}.wait();
    if (child.how == ending::interrupted) throw interrupted{};
    return child;
}

inline bool needs_shell(std::string const& line) {
    return line.find_first_of("|&;<>()$`\\\"'*?[]{}#~!\n") != std::string::npos ||
           line.substr(0, line.find(' ')).find('=') != std::string::npos;
}

inline std::vector<std::string> words_of(std::string const& line) {
    std::vector<std::string> words;
    std::istringstream all{line};
    for (std::string word; all >> word;) words.push_back(word);
    return words;
}

struct program_line {
    std::vector<std::string> words; ///< The first is a path. Arguments may follow them.
    std::string shown;
    std::string directory = ".";
    std::vector<std::string> environment{}; ///< What differs from this process's.

    /// Throws if it cannot be run.
    static program_line of_file(std::string const& path, std::string const& directory = ".") {
        std::string const found = absolute_path(std::filesystem::path{directory} / path);
        // An executable script names its own interpreter.
        bool const needs_python = path.ends_with(".py") && access(found.c_str(), X_OK) != 0;
        if (access(found.c_str(), needs_python ? R_OK : X_OK) != 0) throw_errno("run", path);
        if (std::filesystem::is_directory(found)) throw_errno("run", path, EISDIR);
        if (needs_python) return {{"/usr/bin/env", "python3", found}, path, directory};
        return {{found}, path, directory};
    }

    /// A shell's start would be in a command's time, so there is one only where it is needed.
    static program_line of_command(std::string const& line, std::string const& directory,
                                   bool by_shell) {
        auto const words = words_of(line);
        if (words.empty()) throw std::invalid_argument{"a command is empty"};
        if (by_shell) return {{"/bin/sh", "-c", line, "sh"}, line, directory};
        std::string const on_path =
            words.front().find('/') == std::string::npos ? find_program(words.front()) : "";
        program_line made = of_file(on_path.empty() ? words.front() : on_path, directory);
        made.words.insert(made.words.end(), words.begin() + 1, words.end());
        made.shown = line;
        return made;
    }

    [[nodiscard]] child_command with(std::vector<std::string> const& arguments) const {
        child_command command{words.front(), words, directory};
        command.environment = environment;
        if (words.front() == "/bin/sh" && words.size() == 4 && !arguments.empty())
            command.arguments[2] += R"( "$@")";
        command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
        return command;
    }
};

/// Such as `exited with status 1`.
inline std::string ending_text(child_result const& child) {
    return child.how == ending::timed_out ? "was killed at its time limit"
           : child.how == ending::exited  ? describe_ending(child.status)
                                          : "was " + describe_ending(child.status);
}

/// That, with the last that it printed.
inline std::string describe_end(child_result const& child) {
    return ending_text(child) +
           (child.output_tail.empty() ? "" : ". It printed:\n" + child.output_tail);
}

} // namespace runsheet::detail::analyzer
