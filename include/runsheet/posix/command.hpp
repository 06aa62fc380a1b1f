#pragma once
// What starting a program and waiting for it have in common, however it is run.
#include <runsheet/schema/concat.hpp>

#include <chrono>
#include <csignal>
#include <cstring>
#include <string>
#include <sys/resource.h>
#include <vector>

#include <sys/wait.h>

namespace runsheet::detail {

/// As `exec` takes them. Valid while `words` are.
inline std::vector<char*> exec_arguments(std::vector<std::string>& words) {
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (auto& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    return arguments;
}

inline std::chrono::microseconds cpu_time_in(rusage const& used) {
    return std::chrono::seconds{used.ru_utime.tv_sec + used.ru_stime.tv_sec} +
           std::chrono::microseconds{used.ru_utime.tv_usec + used.ru_stime.tv_usec};
}

/// `status` is as `wait` gives it.
inline std::string describe_ending(int status) {
    if (WIFEXITED(status)) return concat({"exited with status ", WEXITSTATUS(status)});
    int const signal = WTERMSIG(status);
    if (signal == SIGKILL)
        return "killed by signal 9 (SIGKILL), which is how the out-of-memory killer ends a process";
    char const* const name = sigabbrev_np(signal);
    return concat({"killed by signal ", signal,
                   name != nullptr ? concat({" (SIG", name, ", ", sigdescr_np(signal), ")"}) : ""});
}

} // namespace runsheet::detail
