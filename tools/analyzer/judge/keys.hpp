#pragma once
// Which keys a comparison was asked for.
#include "judge/finding.hpp"
#include "judge/pairing.hpp"

#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

bool is_ignored(std::string const& key, gate_options const& options);

/// The times that are compared unasked: each result's clock, and then the devices' times.
std::vector<std::string> times_of(result_list const& results, gate_options const& options);

[[noreturn]] void refuse_key(std::string const& name, result const& example);

/// Throws for a `--key` that no result has, which would otherwise pass the gate unseen.
void require_keys(result_list const& before, result_list const& after, gate_options const& options);

} // namespace runsheet::detail::analyzer
