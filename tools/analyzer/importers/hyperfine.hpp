#pragma once
// What hyperfine 1 writes for `--export-json`.
#include "input/json_node.hpp"
#include "model/result.hpp"

namespace runsheet::detail::analyzer {

/// False if `document` is not hyperfine's.
bool import_hyperfine(json_node const& document, receiver const& out);

} // namespace runsheet::detail::analyzer
