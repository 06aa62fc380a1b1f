#pragma once
// What the analyzer refuses, and the two ways in which input can be wrong.
#include <runsheet/format/version.hpp>
#include <runsheet/results/read_line.hpp>

#include <cstddef>
#include <stdexcept>

namespace runsheet::detail::analyzer {

inline constexpr std::size_t longest_document = std::size_t{256} << 20U;
inline constexpr std::size_t deepest_nesting = 64;
inline constexpr std::size_t most_keys = 5000;
inline constexpr std::size_t most_columns = 100'000;

/// Ends the command. The reader adds the file and the line.
struct refused_input : std::runtime_error {
    using std::runtime_error::runtime_error;
};

[[noreturn]] inline void refuse_nesting() {
    throw refused_input{"JSON is nested past the limit of 64 levels"};
}

} // namespace runsheet::detail::analyzer
