#pragma once
// Which old result goes with which new one, and what stops two from being compared.
#include "judge/finding.hpp"
#include "model/selection.hpp"

#include <optional>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// An old result and the new one that it is compared with. One of them may be absent.
struct result_pair {
    result const* before = nullptr;
    result const* after = nullptr;
    std::string qualifier{}; ///< Tells it from other pairs with its id.
    bool is_ambiguous =
        false; ///< Both sides have more of its id, and nothing tells which is which.

    [[nodiscard]] result const& newest() const { return *(after != nullptr ? after : before); }
    [[nodiscard]] std::string id() const { return newest().id + qualifier; }
};

/// By id, with as much else in common as leaves one way to; at last across what an id says of
/// its GPU or of how to measure.
std::vector<result_pair> pair_up(result_list const& before, result_list const& after);

/// Its times may then be those of calls that failed.
bool lacked_cuda(result const& of);

/// What can be said of a pair whose numbers cannot be compared; empty if they can.
std::optional<finding> verdict_without_numbers(result_pair const& pair,
                                               gate_options const& options);

} // namespace runsheet::detail::analyzer
