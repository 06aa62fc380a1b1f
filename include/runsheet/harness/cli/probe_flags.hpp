#pragma once
// The built-in probes and their flags.
#include <runsheet/cuda/cold_l2_probe.hpp>
#include <runsheet/cuda/cuda_probe.hpp>
#include <runsheet/cuda/gpu_conditions_probe.hpp>
#include <runsheet/cuda/gpu_counters_probe.hpp>
#include <runsheet/cuda/gpu_memory_probe.hpp>
#include <runsheet/cuda/kernel_probe.hpp>
#include <runsheet/cuda/range_probe.hpp>
#include <runsheet/cuda/timeline_probe.hpp>
#include <runsheet/measure/cpu_counters_probe.hpp>
#include <runsheet/measure/resource_probe.hpp>
#include <runsheet/suite/definition.hpp>
#include <runsheet/terminal/flag_table.hpp>

#include <algorithm>
#include <array>
#include <memory>

namespace runsheet::detail {

/// A flag asks for the numbers, and is no mistake where the program has the probe already. With
/// `only_if`, only the benchmarks that say so get it.
[[gnu::noinline]] inline void attach_if_lacking(suite_definition& to, any_probe* made_with_new,
                                                bool benchmark_definition::* only_if) {
    std::shared_ptr<any_probe> const added{made_with_new};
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

template <probe... Probes>
void attach_probes(suite_definition& to, bool benchmark_definition::* only_if) {
    (attach_if_lacking(to, new erased_probe<Probes>{Probes{}}, only_if), ...);
}

/// A GPU time means little without knowing whether the GPU was throttled.
template <probe... Probes>
inline constexpr auto attach_traced =
    attach_probes<cuda_probe, Probes..., gpu_conditions_probe, traced_conditions_probe>;

struct probe_flag {
    flag_text text;
    void (*attach)(suite_definition& to, bool benchmark_definition::* only_if);
};

inline constexpr std::array probe_flags{
    probe_flag{
        {"--profile-resources", "", "Add peak resident memory, page faults and context switches"},
        attach_probes<resource_probe>},
    probe_flag{{"--profile-cpu-counters", "",
                "Add cycles, instructions, and cache and branch misses, in a pass of their own"},
               attach_probes<cpu_counters_probe>},
    probe_flag{{"--profile-cuda,--profile-cuda-cpu", "", "Add GPU time, in a traced pass"},
               attach_traced<>},
    probe_flag{{"--profile-kernels", "", "Add GPU time, and the table kernels"},
               attach_traced<kernel_probe>},
    probe_flag{{"--profile-ranges", "", "Add GPU time, and the table ranges, by NVTX range"},
               attach_traced<range_probe>},
    probe_flag{{"--profile-gpu-memory", "",
                "Add GPU time, and device memory: peak, allocations and what is still held"},
               attach_traced<gpu_memory_probe>},
    probe_flag{
        {"--profile-counters", "", "Add the GPU's hardware counters, in passes of their own"},
        attach_probes<gpu_counters_probe<>>},
    probe_flag{{"--profile-conditions", "",
                "Mark samples during which a GPU was throttled, without tracing"},
               attach_probes<gpu_conditions_probe>},
    probe_flag{{"--cold-l2", "",
                "Flush the GPU's L2 cache before each sample, which is then one iteration"},
               attach_probes<cold_l2_probe>},
    probe_flag{{"--trace", "", "Write a timeline for Perfetto, in a pass of its own"},
               attach_probes<timeline_probe>},
};

} // namespace runsheet::detail
