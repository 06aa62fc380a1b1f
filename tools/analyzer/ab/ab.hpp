#pragma once
// `runsheet ab`: runs two programs in turn until it is sure of each experiment, or out of time.
#include "judge/finding.hpp"
#include "output/table.hpp"

#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// The flags of `ab`.
struct ab_options {
    std::string old_program{};
    std::string new_program{};
    std::vector<std::string> arguments{}; ///< For both programs.
    std::string output_dirname{};
    double time_budget = 300;
    gate_options gate{};
};

answer run_ab(ab_options const& options);

} // namespace runsheet::detail::analyzer
