#pragma once
// What `runsheet ab` asks of a program that can take turns.
#include <runsheet/turns/protocol.hpp>

#include <boost/describe/class.hpp>
#include <optional>
#include <string>

namespace runsheet::detail {

/// Holds a `round_request` as JSON. A program ignores one of a version that is not its own.
inline constexpr char const* request_variable = "RUNSHEET_REQUEST";
/// A program whose help has this flag can take turns.
inline constexpr char const* one_at_a_time_flag = "--one-at-a-time";

/// The answer is in the usual file of results.
struct round_request {
    int version = turns_version;
    /// The experiment to take one round of, in the program's first process. With none, each chosen
    /// experiment gets a result that has only its names.
    std::optional<std::string> id{};
    double time_budget = 2; ///< As for ten rounds, unless a flag or the benchmark gives one.
    bool counts = false;    ///< Whether to add the counting passes that the flags ask for.
    bool is_traced = false; ///< It runs under a Callgrind that waits for the end of the set-up.
    std::string lasting_folder{}; ///< As a `round_plan` has it, in hex.
};
BOOST_DESCRIBE_STRUCT(round_request, (),
                      (version, id, time_budget, counts, is_traced, lasting_folder))

} // namespace runsheet::detail
