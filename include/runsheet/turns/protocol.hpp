#pragma once

// What processes that take turns say to their umpire, over a socket of packets. `runsheet ab` and
// a program may be of different releases, so a change here needs a new `turns_version`.

#include <runsheet/results/pass.hpp>

#include <cstdint>

namespace runsheet::detail {

inline constexpr int turns_version = 1;

/// What a turn is for. Turns go only to those at the earliest stage, so all keep in step.
enum class stage : std::uint32_t { start, set_up, sizing, catching_up, passes, tear_down = 1000 };

/// Each pass has a stage in which to get ready, and one for its samples.
constexpr stage stage_of(pass which, bool is_sampling) {
    return static_cast<stage>(static_cast<unsigned>(stage::passes) +
                              2 * static_cast<unsigned>(which) + (is_sampling ? 1 : 0));
}

/// A process has finished its turn, and waits for the next.
struct turn_call {
    stage next = stage::start;
    std::int32_t process = 0;
    std::int32_t cpu = -1; ///< Where it is, if its work is one thread's, with no GPU.
    std::uint32_t has_threads = 0;
    std::uint64_t value = 0;
    std::uint64_t peak_bytes = 0;
    double time_limit = 0; ///< In seconds, for all its turns.
};

/// Its answer, which is the same for all who called together.
struct turn_grant {
    std::uint64_t most = 0;    ///< Of their values.
    double longest = 0;        ///< The most seconds that one of them has had so far.
    std::uint32_t company = 0; ///< How many others called.
    std::uint32_t lot = 0;     ///< A random number.
    std::int32_t cpu = -1;     ///< The one that they share, if they do.
    std::uint32_t unused = 0;
};

} // namespace runsheet::detail
