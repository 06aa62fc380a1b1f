#pragma once
#include <runsheet/cuda/cuda_probe.hpp>
#include <runsheet/harness/flags.hpp>
#include <runsheet/harness/suite.hpp>
#include <runsheet/harness/suite_run.hpp>
#include <runsheet/measure/cpu_counters_probe.hpp>
#include <runsheet/measure/resource_probe.hpp>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <span>
#include <string>
#include <utility>

namespace runsheet::detail {

/// The built-in probes come in as a program's own would.
template <probe Probe>
void offer_probe(suite& all, std::string const& flag, std::string const& help) {
    auto& definition = definition_of(all);
    if (std::ranges::count(definition.options, flag, &own_option::name) != 0) return;
    // The flag asks for the numbers, and is no mistake where the program has the probe already.
    auto const attach = [&definition] {
        auto const lacks = [](probe_list const& probes) {
            return std::ranges::none_of(probes, [](auto const& each) {
                return !each->keys().empty() &&
                       each->keys().front().key == keys<result_of<Probe>>.front();
            });
        };
        auto const shared = erase_probe(Probe{});
        for (auto& each : definition.benchmarks) {
            if (lacks(definition.probes) && lacks(each.probes)) each.probes.push_back(shared);
        }
    };
    all.flag(flag, help, [&all, attach] { all.after_flags(attach); });
}

/// False if only the help was asked for.
inline bool read_flags(suite& all, options& flags, int argc, char const* const* argv) {
    offer_probe<cuda_probe>(all, "--profile-cuda,--profile-cuda-cpu",
                            "Add GPU time, in a traced pass; the two spellings are the same");
    offer_probe<resource_probe>(all, "--profile-resources",
                                "Add peak resident memory, page faults and context switches");
    offer_probe<cpu_counters_probe>(
        all, "--profile-cpu-counters",
        "Add cycles, instructions, and cache and branch misses, in a pass of their own");
    auto& definition = definition_of(all);
    if (!flag_parser{definition, flags}.parse(argc, argv)) return false;
    for (auto const& then : std::exchange(definition.after_flags, {})) then();
    flags.labels.insert(definition.labels.begin(), definition.labels.end());
    override_axes(definition, flags);
    return true;
}

/// Arguments that the program took for itself may change results as much as any flag.
inline void add_hidden_arguments(options& flags, std::span<char const* const> seen) {
    auto hidden = original_arguments();
    for (char const* const argument : seen) {
        auto const last = std::find(hidden.rbegin(), hidden.rend(), argument);
        if (last != hidden.rend()) hidden.erase(std::prev(last.base()));
    }
    flags.own_arguments.insert(flags.own_arguments.end(), hidden.begin(), hidden.end());
}

inline int run_main(suite& all, int argc, char const* const* argv) {
    static std::size_t calls = 0;
    std::size_t const main_call = calls++;
    try {
        for (auto const& add : std::exchange(process_wide<registrations>().pending, {})) add(all);
        auto const task = own_task();
        if (task && task->main_call != main_call) return exit_ok;

        options flags;
        if (!read_flags(all, flags, argc, argv)) return exit_ok;
        auto const& definition = definition_of(all);
        if (task) serve_task(*task, definition, flags);

        auto const chosen = select_experiments(definition, flags);
        if (flags.list) {
            for (auto const& each : chosen) print(stdout, printable(each.id) + '\n');
            return exit_ok;
        }
        if (chosen.empty()) {
            remark("this partition has no experiments");
            return exit_ok;
        }
        add_hidden_arguments(flags, {argv, static_cast<std::size_t>(argc)});
        suite_run run{definition, chosen, flags, main_call};
        if (!flags.dry_run) return run.run();
        run.print_dry_run();
        return exit_ok;
    } catch (std::exception const& error) {
        remark(error.what());
        return exit_cannot_run;
    }
}

} // namespace runsheet::detail
