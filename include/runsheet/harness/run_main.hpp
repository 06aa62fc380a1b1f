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
inline void offer_probes(suite& all) {
    auto const offer = [&]<class Probe>(std::type_identity<Probe>, std::string const& name,
                                        std::string const& help) {
        if (std::ranges::count(definition_of(all).options, name, &own_option::name) != 0) return;
        all.flag(name, help, [&all] {
            auto& definition = definition_of(all);
            auto const lacks = [](probe_list const& probes) {
                return std::ranges::none_of(probes, [](auto const& each) {
                    return !each->keys().empty() &&
                           each->keys().front().key == keys<result_of<Probe>>.front();
                });
            };
            // The flag asks for the numbers, and is no mistake where the program has the probe
            // already.
            auto const probe = erase_probe(Probe{});
            for (auto& each : definition.benchmarks) {
                if (lacks(definition.probes) && lacks(each.probes)) each.probes.push_back(probe);
            }
        });
    };
    offer(std::type_identity<cuda_probe>{}, "--profile-cuda,--profile-cuda-cpu",
          "Add GPU time, in a traced pass");
    offer(std::type_identity<resource_probe>{}, "--profile-resources",
          "Add peak resident memory, page faults and context switches");
    offer(std::type_identity<cpu_counters_probe>{}, "--profile-cpu-counters",
          "Add cycles, instructions, and cache and branch misses, in a pass of their own");
}

/// Arguments that the program took for itself may change results as much as any flag.
inline void add_hidden_arguments(options& flags, std::span<char const* const> seen) {
    for (auto const& argument : original_arguments()) {
        if (std::find(seen.begin(), seen.end(), argument) == seen.end())
            flags.own_arguments.push_back(argument);
    }
}

inline int run_main(suite& all, int argc, char const* const* argv) {
    static std::size_t calls = 0;
    std::size_t const main_call = calls++;
    try {
        for (auto const& add : std::exchange(process_wide<registrations>().pending, {})) add(all);
        auto const task = own_task();
        if (task && task->main_call != main_call) return exit_ok;

        offer_probes(all);
        auto& definition = definition_of(all);
        options flags;
        if (!flag_parser{definition, flags}.parse(argc, argv)) return exit_ok;
        override_axes(definition, flags);
        if (task) serve_task(*task, definition, flags);

        auto const chosen = select_experiments(definition, flags);
        if (flags.list) {
            for (auto const& each : chosen) print(stdout, printable(each.id) + '\n');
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
