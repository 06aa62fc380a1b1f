#include "importers/upgrade.hpp"

#include <runsheet/metrics/compiles.hpp>
#include <runsheet/metrics/cpu_counters.hpp>
#include <runsheet/metrics/cuda_profile.hpp>
#include <runsheet/metrics/dynamo_counters.hpp>
#include <runsheet/metrics/gpu_conditions.hpp>
#include <runsheet/metrics/resource_usage.hpp>
#include <runsheet/metrics/times.hpp>
#include <runsheet/results/context.hpp>

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

namespace runsheet::detail::analyzer {
namespace {

/// The built-in key of 0.1.0 that has this name in a line with these `described` keys, if any. That
/// release wrote no traits, so they come from here; any other key has none.
column const* key_of_first_release(std::string_view name, json_node const& described) {
    static auto const known = [] {
        std::unordered_map<std::string_view, column const*> all;
        for (auto const& key : columns<
                 combined<WallTime, CpuTime, ResourceUsage, CpuCounters, CudaProfile, DynamoProfile,
                          CompileTotals, GpuConditions, TracedConditions, ColdL2>>)
            all.emplace(key.key, &key);
        all.erase(key_of<&CompileTotals::torch_graph_breaks>); // That release had none.
        all.erase(key_of<&CompileTotals::torch_cache>);
        return all;
    }();
    auto const found = known.find(name);
    if (found != known.end()) return found->second;
    // Users put `CacheTimings` under a prefix of their own, so it is known by having all its keys.
    for (auto const& key : columns<CacheTimings>) {
        if (!name.ends_with(key.key)) continue;
        std::string const prefix{name.substr(0, name.size() - key.key.size())};
        if (std::ranges::all_of(keys<CacheTimings>, [&](std::string_view other) {
                return described[prefix + std::string{other}].is_object();
            }))
            return &key;
    }
    return nullptr;
}

/// Releases before 0.3.0 had PyTorch's version only as a label, and did not say how a first call
/// found the cache. Its lookups tell a warm one from any other.
void describe_pytorch(result& parsed) {
    constexpr std::string_view compiles = key_of<&CompileTotals::torch_compiles>;
    if (parsed.find(compiles) == nullptr ||
        !has(parsed.at(compiles).traits, trait::zero_is_worst) ||
        parsed.find(key_of<&CompileTotals::torch_cache>) != nullptr)
        return;
    parsed.at(compiles).traits = member_traits<&CompileTotals::torch_compiles>;
    parsed.context.push_back(
        {std::string{key_of<&result_context::torch_version>}, value_in(parsed.labels, "torch")});
    auto const lookups = [&](std::string_view name) {
        return parsed.find(name) != nullptr ? number_of(parsed.at(name).first).value_or(0) : 0;
    };
    double const misses = lookups(key_of<&CompileTotals::local_fx_graph_cache_misses>);
    if (misses + lookups(key_of<&CompileTotals::local_fx_graph_cache_hits>) == 0) return;
    metric& state = parsed.at(key_of<&CompileTotals::torch_cache>);
    state.type = value_class::text;
    state.traits = trait::describes_cache;
    state.has_first_call = true;
    state.first = misses == 0 ? "warm" : "not warm";
}

} // namespace

void upgrade(result& parsed, json_node const& line) {
    json_node const described = line["keys"];
    // A line has `source` for all its keys or for none, so one lookup serves a line of thousands.
    bool const is_earlier =
        !parsed.metrics.empty() && !described[parsed.metrics.front().key]["source"].is_text();
    bool const lacks_traits =
        is_earlier && !described[parsed.metrics.front().key]["traits"].is_array();
    for (auto& key : is_earlier ? std::span{parsed.metrics} : std::span<metric>{}) {
        column const* const built_in = key_of_first_release(key.key, described);
        if (built_in == nullptr) key.from = origin::body;
        if (built_in == nullptr || !lacks_traits || described[key.key]["traits"].is_array())
            continue;
        key.traits = built_in->traits;
        if (!described[key.key].is_object())
            key.combines_as = built_in->combines_as, key.unit = built_in->unit;
    }
    describe_pytorch(parsed);
    if (line["warning_kinds"].is_array()) return;
    for (auto& [text, its_kind] : parsed.warnings) {
        if (text.starts_with("noisy result: ")) its_kind = warning_kind::noise;
        if (text.starts_with("CUDA cannot start: ")) its_kind = warning_kind::no_cuda;
    }
}

} // namespace runsheet::detail::analyzer
