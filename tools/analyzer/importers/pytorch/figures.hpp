#pragma once
// The figures of PyTorch's `benchmarks/dynamo` and of its dashboard, and our keys for them.
#include "model/result.hpp"

#include <runsheet/metrics/dynamo_counters.hpp>

#include <array>
#include <cstdint>
#include <string_view>

namespace runsheet::detail::analyzer::pytorch {

/// The `benchmark.name` of the records that `benchmarks/dynamo` writes.
inline constexpr std::string_view inductor_benchmark = "TorchInductor";
/// Holds a record's `benchmark.name`, where that is not the result's suite.
inline constexpr char const* benchmark_label = "pytorch_benchmark";
/// Is `accuracy` for a result that checked a model's outputs, and timed nothing.
inline constexpr char const* check_axis = "check";

/// What must be known of a run for a figure to mean what our key does.
enum class given : std::uint8_t { nothing, cold_cache, warm_cache, gpu };

struct figure {
    std::string_view name;
    std::string_view key;
    std::string_view unit{};
    double scale = 1; ///< Their number, for 1 of our unit.
    given needs = given::nothing;
    trait traits{};
    bool higher_is_better = false;
};

/// The first that fits a name is taken. On a CPU the two `peak_mem` are no peaks, and are the
/// resident size in units of 10 MB, so they keep their names and get no unit.
inline constexpr std::array known_figures{
    figure{"abs_latency", wall_key, "s", 1e3},
    figure{"eager_latency", "eager_time_s", "s", 1e3},
    figure{.name = "speedup", .key = "speedup", .higher_is_better = true},
    figure{"compilation_latency", "torch_cold_compile_time_s", "s", 1, given::cold_cache,
           trait::always_compared},
    figure{"compilation_latency", "torch_warm_compile_time_s", "s", 1, given::warm_cache,
           trait::always_compared},
    figure{"compilation_latency", "compilation_latency_s", "s", 1, given::nothing,
           trait::always_compared},
    figure{"dynamo_peak_mem", "tensor_peak_bytes", "bytes", 1e-9, given::gpu,
           trait::always_compared},
    figure{"dynamo_peak_mem", "dynamo_peak_mem", "", 1, given::nothing, trait::always_compared},
    figure{"eager_peak_mem", "eager_tensor_peak_bytes", "bytes", 1e-9, given::gpu},
    figure{"eager_peak_mem", "eager_peak_mem"},
    figure{.name = "compression_ratio", .key = "compression_ratio", .higher_is_better = true}};

/// One of Dynamo's counters. It covers the calls that compile, so it is of the first call.
struct counter {
    std::string_view name;
    trait traits{};
    kind combines_as = kind::counter;

    [[nodiscard]] std::string key() const { return "dynamo_" + std::string{name}; }
};

inline constexpr std::array known_counters{
    counter{"calls_captured", member_traits<&DynamoCounters::calls_captured>},
    counter{"unique_graphs", member_traits<&DynamoCounters::unique_graphs>},
    counter{"graph_breaks"},
    counter{"unique_graph_breaks", trait::none, kind::gauge},
    counter{"fallbacks_to_eager"},
    counter{"autograd_captures"},
    counter{"autograd_compiles"},
    counter{"cudagraph_skips"}};

} // namespace runsheet::detail::analyzer::pytorch
