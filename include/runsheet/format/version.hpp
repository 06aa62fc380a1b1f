#pragma once
#include <cstddef>

namespace runsheet::detail {

/// Of results and event rows. Adding a key does not raise it.
inline constexpr int format_version = 1;

/// What the file of an event table is renamed to end in, once it has reached its limit.
inline constexpr char const* older_events_suffix = ".old.jsonl";

/// What a reader takes, and so what a writer keeps within.
inline constexpr std::size_t longest_line = std::size_t{64} << 20U;

} // namespace runsheet::detail
