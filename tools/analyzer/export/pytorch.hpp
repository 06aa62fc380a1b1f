#pragma once
// `runsheet export --to pytorch`: the latest results as records of PyTorch's benchmark database.
#include "loading/load_results.hpp"
#include "output/output.hpp"

namespace runsheet::detail::analyzer {

void export_pytorch(input const& from, output& out);

} // namespace runsheet::detail::analyzer
