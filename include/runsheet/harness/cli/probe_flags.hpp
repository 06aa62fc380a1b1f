#pragma once
// The built-in probes and their flags, which come in as a program's own would.
#include <runsheet/cuda/cold_l2_probe.hpp>
#include <runsheet/cuda/cuda_probe.hpp>
#include <runsheet/cuda/driver/visible_devices.hpp>
#include <runsheet/cuda/gpu_conditions_probe.hpp>
#include <runsheet/cuda/gpu_counters_probe.hpp>
#include <runsheet/cuda/gpu_memory_probe.hpp>
#include <runsheet/cuda/kernel_probe.hpp>
#include <runsheet/cuda/range_probe.hpp>
#include <runsheet/cuda/timeline_probe.hpp>
#include <runsheet/harness/options.hpp>
#include <runsheet/measure/cpu_counters_probe.hpp>
#include <runsheet/measure/resource_probe.hpp>
#include <runsheet/suite/suite.hpp>
#include <runsheet/terminal/arguments.hpp>

#include <algorithm>
#include <memory>
#include <string>

namespace runsheet::detail {

/// A flag asks for the numbers, and is no mistake where the program has the probe already. With
/// `only_if`, only the benchmarks that say so get it.
inline void attach_if_lacking(suite_definition& to, std::shared_ptr<any_probe> const& added,
                              bool benchmark_definition::* only_if = nullptr) {
    auto const lacks = [&](probe_list const& probes) {
        return std::ranges::none_of(probes, [&](auto const& held) {
            return !held->keys().empty() && held->keys().front().key == added->keys().front().key;
        });
    };
    for (auto& benchmark : to.benchmarks) {
        if (only_if != nullptr && !(benchmark.*only_if)) continue;
        if (lacks(to.probes) && lacks(benchmark.probes)) benchmark.probes.push_back(added);
    }
}

inline bool has_flag(suite& all, std::string const& flag) {
    return std::ranges::any_of(definition_of(all).options, [&](own_option const& own) {
        return own.name == flag || std::ranges::count(split_values(own.name), flag) != 0;
    });
}

template <probe... Probes>
void offer(suite& all, std::string const& flag, std::string const& help) {
    if (has_flag(all, flag)) return;
    all.flag(flag, help, [&all] {
        all.after_flags(
            [&all] { (attach_if_lacking(definition_of(all), erase_probe(Probes{})), ...); });
    });
}

/// A GPU time means little without knowing whether the GPU was throttled.
template <probe... Probes>
void offer_traced(suite& all, std::string const& flag, std::string const& help) {
    offer<cuda_probe, Probes..., gpu_conditions_probe, traced_conditions_probe>(all, flag, help);
}

inline void offer_probes(suite& all) {
    offer<resource_probe>(all, "--profile-resources",
                          "Add peak resident memory, page faults and context switches");
    offer<cpu_counters_probe>(
        all, "--profile-cpu-counters",
        "Add cycles, instructions, and cache and branch misses, in a pass of their own");
    offer_traced<>(all, "--profile-cuda,--profile-cuda-cpu", "Add GPU time, in a traced pass");
    offer_traced<kernel_probe>(all, "--profile-kernels", "Add GPU time, and the table kernels");
    offer_traced<range_probe>(all, "--profile-ranges",
                              "Add GPU time, and the table ranges, by NVTX range");
    offer_traced<gpu_memory_probe>(
        all, "--profile-gpu-memory",
        "Add GPU time, and device memory: peak, allocations and what is still held");
    offer<gpu_counters_probe<>>(all, "--profile-counters",
                                "Add the GPU's hardware counters, in passes of their own");
    offer<gpu_conditions_probe>(all, "--profile-conditions",
                                "Mark samples during which a GPU was throttled, without tracing");
    offer<cold_l2_probe>(
        all, "--cold-l2",
        "Flush the GPU's L2 cache before each sample, which is then one iteration");
    offer<timeline_probe>(all, "--trace", "Write a timeline for Perfetto, in a pass of its own");
}

inline void offer_counting(suite& all, options& flags) {
    auto const offer_pass = [&](std::string const& flag, pass which, bool by_function,
                                std::string const& help) {
        if (has_flag(all, flag)) return;
        all.flag(flag, help, [&flags, which, by_function] {
            flags.counting_passes.insert(which);
            flags.profile_functions = flags.profile_functions || by_function;
        });
    };
    offer_pass("--profile-instructions", pass::instructions, false,
               "Add the body's instructions, as Valgrind counts them");
    offer_pass("--profile-functions", pass::instructions, true,
               "Add instructions, and the tables functions and stacks");
    offer_pass("--profile-allocations", pass::allocations, false,
               "Add the body's calls of malloc and new, their bytes and their peak");
}

/// A benchmark that is timed by the GPU needs no flag.
inline void attach_gpu_clocks(suite_definition& to) {
    for (auto const& probe : {erase_probe(cuda_probe{}), erase_probe(gpu_conditions_probe{}),
                              erase_probe(traced_conditions_probe{})})
        attach_if_lacking(to, probe, &benchmark_definition::clock_is_gpu);
}

inline void offer_devices(suite& all, options& flags) {
    if (has_flag(all, "--device")) return;
    all.option("--device", "Use only these GPUs, such as 0,2", [&flags](std::string const& list) {
        for (auto& value : split_values(list)) flags.devices.push_back(std::move(value));
        choose_devices(flags.devices);
    });
}

} // namespace runsheet::detail
