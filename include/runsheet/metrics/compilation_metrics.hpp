#pragma once
// Which field of PyTorch's CompilationMetrics each key of `compiles` comes from.
#include <runsheet/metrics/compiles.hpp>

#include <chrono>
#include <concepts>
#include <cstdint>
#include <optional>

namespace runsheet::detail {

/// Reads the fields of one record by name, from a live PyTorch or from its log.
template <class T>
concept compilation_metrics_reader = requires(T reader, char const* name) {
    { reader.text(name) } -> std::same_as<CompileEvent::text>;
    { reader.span(name) } -> std::same_as<CompileEvent::span>;
    { reader.count(name) } -> std::same_as<CompileEvent::count>;
    { reader.template value<bool>(name) } -> std::same_as<std::optional<bool>>;
};

/// Leaves out the remote caches, which a live PyTorch does not time by itself, and what
/// `compile_phases` gathers.
template <compilation_metrics_reader Reader>
CompileEvent read_compilation_metrics(Reader& from) {
    auto const began = from.span("start_time_us");
    CompileEvent row{
        .time = began ? std::optional{std::chrono::system_clock::time_point{*began}} : std::nullopt,
        .compile_id = from.text("compile_id"),
        .is_forward = from.template value<bool>("is_forward"),
        .co_name = from.text("co_name"),
        .co_filename = from.text("co_filename"),
        .co_firstlineno = from.template value<std::uint64_t>("co_firstlineno"),
        .recompile_reason = from.text("recompile_reason"),
        .fail_type = from.text("fail_type"),
        .fail_reason = from.text("fail_reason"),
        .compile_time = from.span("duration_us"),
        .dynamo_time = from.span("dynamo_cumulative_compile_time_us"),
        .aot_autograd_time = from.span("aot_autograd_cumulative_compile_time_us"),
        .inductor_time = from.span("inductor_cumulative_compile_time_us"),
        .code_gen_time = from.span("inductor_code_gen_cumulative_compile_time_us"),
        .triton_time = from.span("triton_compile_time_us"),
        .local_fx_graph_cache_hits = from.count("inductor_fx_local_cache_hit_count"),
        .local_fx_graph_cache_misses = from.count("inductor_fx_local_cache_miss_count"),
        .graph_ops = from.template value<std::uint64_t>("graph_op_count"),
        .guards = from.template value<std::uint64_t>("guard_count"),
        .local_aot_autograd_cache_hits = from.count("aotautograd_local_cache_hit_count"),
        .local_aot_autograd_cache_misses = from.count("aotautograd_local_cache_miss_count")};
    // A strict export has no id, and its duration is only that of its backend.
    if (!row.compile_id && !row.dynamo_time && row.is_forward != false && began) {
        auto const ended = from.span("end_time_us");
        row.compile_time = row.dynamo_time = ended ? std::optional{*ended - *began} : std::nullopt;
    }
    return row;
}

} // namespace runsheet::detail
