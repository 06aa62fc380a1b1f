#pragma once
// What pytest-benchmark writes for `--benchmark-json` and `--benchmark-save`.
#include "input/json_node.hpp"
#include "model/result.hpp"

namespace runsheet::detail::analyzer {

/// False if `document` is not pytest-benchmark's.
bool import_pytest_benchmark(json_node const& document, receiver const& out);

} // namespace runsheet::detail::analyzer
