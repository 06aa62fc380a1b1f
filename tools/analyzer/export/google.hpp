#pragma once
// `runsheet export --to google-benchmark`: the latest results as the JSON that CI dashboards read.
#include "loading/load_results.hpp"
#include "output/output.hpp"

namespace runsheet::detail::analyzer {

void export_google(input const& from, bool with_repetitions, output& out);

} // namespace runsheet::detail::analyzer
