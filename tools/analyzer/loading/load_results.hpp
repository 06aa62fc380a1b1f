#pragma once
// Reads the results that a command has chosen, less the failures that were retried.
#include "loading/sources.hpp"
#include "model/costs.hpp"
#include "model/selection.hpp"

#include <functional>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// The files that a command reads, and which of their results it wants.
struct input {
    std::vector<std::string> paths{};
    selection chosen{};
};

/// What takes the chosen results.
struct result_consumer {
    std::function<void(result)> keep;
    std::function<void(std::size_t)> withdraw; ///< Takes back the n-th result that was kept.
    std::function<void(event, source const&)> on_event{};
    cost_rows* costs = nullptr;
};

/// Passes on the chosen results, and throws if there are none. Returns the warnings printed.
std::vector<std::string> load_results(input const& from, result_consumer const& into);

} // namespace runsheet::detail::analyzer
