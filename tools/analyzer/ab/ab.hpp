#pragma once
// `runsheet ab`: whether one program, command or revision is slower than another.
#include "builds/builder.hpp"
#include "output/table.hpp"
#include "pairs/duel.hpp"

#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// `sides` are the old and the new: revisions if there is a `build.run`, where the work tree stands
/// in for a second.
answer run_ab(std::vector<std::string> const& sides, duel_options const& options,
              build_options const& build);

} // namespace runsheet::detail::analyzer
