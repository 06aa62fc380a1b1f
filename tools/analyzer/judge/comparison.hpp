#pragma once
// Two sides of stored results against each other, for `compare` and the report.
#include "judge/pairing.hpp"
#include "loading/result_store.hpp"
#include "output/table.hpp"

#include <functional>
#include <optional>
#include <span>

namespace runsheet::detail::analyzer {

/// The flags of `compare`.
struct compare_options {
    selection before{};
    selection after{};
    gate_options gate{};
    /// Sees what is compared with what, and all the runs of the old side and of the new.
    std::function<void(result_pair const&, std::span<result* const>, std::span<result* const>)>
        on_pair{};
};

answer compare_stores(result_store& before, result_store& after, compare_options const& options);

/// Leaves out what `ab` kept, if both its programs are there. The order of their runs says nothing
/// of which is the older.
result_list without_ab_results(result_list list);

/// Empty if `results` have nothing older than their latest batch.
std::optional<answer> compare_within(result_store& results, compare_options const& options);

} // namespace runsheet::detail::analyzer
