#pragma once
// `runsheet bisect`: which commit made a regression.
#include "builds/builder.hpp"
#include "output/table.hpp"
#include "pairs/duel.hpp"

#include <string>

namespace runsheet::detail::analyzer {

answer run_bisect(std::string const& good, std::string const& bad, duel_options const& options,
                  build_options const& build);

} // namespace runsheet::detail::analyzer
