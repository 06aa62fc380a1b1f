#pragma once
// All that is known of what earlier releases did not write.
#include "input/json_node.hpp"
#include "model/result.hpp"

namespace runsheet::detail::analyzer {

/// Gives `parsed` what its `line` would have said if this release had written it. One with no
/// `rounds` needs nothing, since that is read as one process.
void upgrade(result& parsed, json_node const& line);

} // namespace runsheet::detail::analyzer
