#pragma once
// How Callgrind is run.
#include <runsheet/schema/concat.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace runsheet::detail {

/// Callgrind keeps so many of the calls that lead to a function.
inline constexpr std::size_t most_callers = 100;

/// The start of a command whose files are named `prefix` and a process's number. Only those that
/// are `by_function` are for a `callgrind_file`.
inline std::vector<std::string> callgrind_words(std::string prefix, bool by_function) {
    for (auto at = prefix.find('%'); at != std::string::npos; at = prefix.find('%', at + 2))
        prefix.insert(at, "%");
    std::vector<std::string> words{"valgrind",
                                   "--tool=callgrind",
                                   "--command-line-only=yes",
                                   "--quiet",
                                   "--vgdb=no",
                                   "--fair-sched=try",
                                   "--read-inline-info=no",
                                   "--dump-line=no",
                                   concat({"--callgrind-out-file=", prefix, "%p"})};
    // The caches are fixed, so that every machine gives the same estimate.
    if (by_function) {
        words.insert(words.end(),
                     {concat({"--separate-callers=", most_callers}), "--dump-instr=yes",
                      "--compress-mangled=yes", "--compress-pos=no", "--demangle=no",
                      "--collect-systime=yes", "--branch-sim=yes", "--cache-sim=yes",
                      "--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64"});
    }
    return words;
}

} // namespace runsheet::detail
