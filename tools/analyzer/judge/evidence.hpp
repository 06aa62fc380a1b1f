#pragma once
// How a key moved from old to new, and how well that is known.
#include "judge/level.hpp"

#include <cstdint>
#include <optional>

namespace runsheet::detail::analyzer {

/// The move of one figure.
struct shift {
    double old_value = 0;
    double new_value = 0;
    /// The logarithm of new over old. Where a draw is zero or below, it is their difference as a
    /// share of the greater.
    estimate change{};
    bool is_ratio = true;
    /// Each side has several draws. Otherwise the error leaves out how far processes differ.
    bool is_repeated = true;
};

/// All that a verdict on one key rests on.
struct evidence {
    shift middle{};
    std::optional<shift> mean{}; ///< It takes in the stalls that the middle leaves out.
    /// The mean of all calls, or the levels' `tail`, which a single process can move.
    shift overall{};
    bool is_tail = false;
    /// The logarithm of how much slower the machine was for the new side.
    std::optional<estimate> drift{};
    double calls = 0; ///< On the side that has fewer; 0 if that is not known.
};

/// Whether the n-th draws of the two sides were taken back to back, which cancels drift.
enum class pairing : std::uint8_t { none, by_position };

/// Both levels have draws.
evidence evidence_of(level const& before, level const& after, pairing how = pairing::none);

} // namespace runsheet::detail::analyzer
