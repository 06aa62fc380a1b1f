#pragma once
// Which figures are judged, in a comparison and in a history alike.
#include "judge/finding.hpp"
#include "model/result.hpp"

#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

struct wanted_figure {
    std::string name;
    role matters_as = role::main;
    std::string asked_as{};
    /// For a first call that nobody named: the figure beside which it must tell something more.
    std::string beside{};
};

bool is_ignored(std::string const& key, gate_options const& options);

/// For one experiment's runs, which are ok and have shared their traits. A label that is asked for
/// becomes a key of theirs.
std::vector<wanted_figure> figures_to_judge(std::vector<result*> const& before,
                                            std::vector<result*> const& after,
                                            gate_options const& options);

/// None of `all` has that figure, and there is at least one.
[[noreturn]] void refuse_key(std::string const& name, result_list const& all);

/// Throws for a `--key` that no result has, which would otherwise pass the gate unseen.
void require_keys(result_list all, gate_options const& options);

} // namespace runsheet::detail::analyzer
