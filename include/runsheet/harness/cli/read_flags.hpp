#pragma once
// The whole command line. Only this needs CLI11 and the built-in probes, half of the harness.
#include <runsheet/harness/cli/axis_flags.hpp>
#include <runsheet/harness/cli/check_settings.hpp>
#include <runsheet/harness/cli/flags.hpp>
#include <runsheet/harness/cli/probe_flags.hpp>
#include <runsheet/suite/suite.hpp>

#include <utility>

namespace runsheet::detail {

/// False if only the help was asked for.
inline bool read_flags(suite& all, options& flags, int argc, char const* const* argv) {
    offer_probes(all);
    offer_counting(all, flags);
    offer_devices(all, flags);
    auto& definition = definition_of(all);
    if (!flag_parser{definition, flags}.parse(argc, argv)) return false;
    while (!definition.after_flags.empty()) { // One may add another.
        for (auto const& then : std::exchange(definition.after_flags, {})) then();
    }
    flags.labels.insert(definition.labels.begin(), definition.labels.end());
    for (auto const& benchmark : definition.benchmarks) check_settings(benchmark);
    attach_gpu_clocks(definition);
    override_axes(definition, flags);
    return true;
}

} // namespace runsheet::detail
