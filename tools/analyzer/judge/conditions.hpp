#pragma once
// What state the machine was in for a result, by the keys whose traits say that they tell.
#include "model/result.hpp"

#include <set>
#include <string>

namespace runsheet::detail::analyzer {

/// Small enough to keep for every result of a history.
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

/// For each value that both have and that differs, its key and a text such as `1980 against 990`.
by_name<std::string> changes_between(conditions const& before, conditions const& after);

} // namespace runsheet::detail::analyzer
