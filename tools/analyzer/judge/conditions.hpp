#pragma once
// What, besides the code, a result's figures depend on.
#include "model/result.hpp"

#include <set>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// The state of the machine, by the keys whose traits say that they tell it.
struct conditions {
    /// For each key that `describes_conditions`: its usual number, or the texts that it had.
    entries values{};
    std::set<std::string> disturbances{};  ///< The keys that `marks_disturbed` and were set.
    std::set<std::string> interventions{}; ///< Those that `changes_conditions` and have a value.

    [[nodiscard]] bool empty() const {
        return values.empty() && disturbances.empty() && interventions.empty();
    }
};

conditions conditions_of(result const& measured);

using work_amounts = decltype(result::work);

/// Says how an iteration's work differs. Empty unless both sides declare it, and it does.
std::string change_in_work(work_amounts const& before, work_amounts const& after);

/// Whether both contexts know `name`, and disagree.
bool differ_in(std::string_view name, entries const& before, entries const& after);

/// A sentence for each condition that both contexts have, and that differs.
std::vector<std::string> changes_in_context(entries const& before, entries const& after);

/// For each value that both have and that differs, its key and a text such as `1980 against 990`.
by_name<std::string> changes_between(conditions const& before, conditions const& after);

} // namespace runsheet::detail::analyzer
