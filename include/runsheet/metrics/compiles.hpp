#pragma once
// What a compiler did: a row for each compile, and the totals of a timed run.
#include <runsheet/metrics/cache_timings.hpp>
#include <runsheet/schema/members/wrappers.hpp>

#include <boost/describe/class.hpp>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace runsheet {

/// A row of the table `compiles`. A time is null where that phase or call did not happen. Phases
/// nest: Dynamo's time includes AOTAutograd's, which includes Inductor's.
struct CompileEvent {
    using span = std::optional<std::chrono::nanoseconds>;
    using count = std::optional<std::uint64_t>;
    using text = std::optional<std::string>;

    std::optional<std::chrono::system_clock::time_point> time{}; ///< When it began.
    text compile_id{};
    std::optional<bool> is_forward{};
    text co_name{};
    text co_filename{};
    count co_firstlineno{};
    text recompile_reason{};
    text fail_type{};
    text fail_reason{};

    span compile_time{};
    span dynamo_time{};
    span aot_autograd_time{};
    span inductor_time{};
    span code_gen_time{};
    span triton_time{};

    count local_fx_graph_cache_hits{};
    count local_fx_graph_cache_misses{};
    count remote_fx_graph_cache_hits{};
    count remote_fx_graph_cache_misses{};
    count remote_fx_graph_cache_errors{};
    span remote_fx_graph_cache_get_time{};
    span remote_fx_graph_cache_put_time{};
    span remote_fx_graph_cache_error_time{};

    std::optional<bool> passes_hidden_by_cache{};
    text missing{}; ///< What this PyTorch lacks, which is why further keys are null.

    count graph_ops{};
    count guards{};
    count inductor_kernels{};
    count pattern_matches{};
    span guard_build_time{};
    span cpp_compile_time{}; ///< During which at least one C++ compiler ran.

    count local_aot_autograd_cache_hits{};
    count local_aot_autograd_cache_misses{};
    count remote_aot_autograd_cache_hits{};
    count remote_aot_autograd_cache_misses{};
    count remote_aot_autograd_cache_errors{};
    span remote_aot_autograd_cache_get_time{};
    span remote_aot_autograd_cache_put_time{};
    span remote_aot_autograd_cache_error_time{};
    span cache_saved_time{}; ///< What the entries that were hit once took to compile.

    text failed_guards{};   ///< A line for each graph that the function had already.
    text module_class{};    ///< The class of the innermost `nn.Module` that was being called.
    text caller_filename{}; ///< Of the innermost call that is in no installed package.
    count caller_lineno{};
};
BOOST_DESCRIBE_STRUCT(
    CompileEvent, (),
    (time, compile_id, is_forward, co_name, co_filename, co_firstlineno, recompile_reason,
     fail_type, fail_reason, compile_time, dynamo_time, aot_autograd_time, inductor_time,
     code_gen_time, triton_time, local_fx_graph_cache_hits, local_fx_graph_cache_misses,
     remote_fx_graph_cache_hits, remote_fx_graph_cache_misses, remote_fx_graph_cache_errors,
     remote_fx_graph_cache_get_time, remote_fx_graph_cache_put_time,
     remote_fx_graph_cache_error_time, passes_hidden_by_cache, missing, graph_ops, guards,
     inductor_kernels, pattern_matches, guard_build_time, cpp_compile_time,
     local_aot_autograd_cache_hits, local_aot_autograd_cache_misses, remote_aot_autograd_cache_hits,
     remote_aot_autograd_cache_misses, remote_aot_autograd_cache_errors,
     remote_aot_autograd_cache_get_time, remote_aot_autograd_cache_put_time,
     remote_aot_autograd_cache_error_time, cache_saved_time, failed_guards, module_class,
     caller_filename, caller_lineno))

/// Each member is null where PyTorch lacks what it needs.
struct CompileTotals {
    using count = std::optional<std::uint64_t>;

    count torch_compiles{};
    std::optional<std::chrono::nanoseconds> torch_compile_time{};
    count fused_subsets{};
    higher_is_better<count> local_fx_graph_cache_hits{};
    count local_fx_graph_cache_misses{};
    std::optional<CacheTimings> remote_fx_graph_cache{};
    std::optional<CacheTimings> remote_aot_autograd_cache{};
    count torch_graph_breaks{}; ///< The rows of the table `graph_breaks`.
    /// How the compiles found Inductor's caches, such as `cold` or `warm`. Null if none used them.
    std::optional<std::string> torch_cache{};
};
BOOST_DESCRIBE_STRUCT(CompileTotals, (),
                      (torch_compiles, torch_compile_time, fused_subsets, local_fx_graph_cache_hits,
                       local_fx_graph_cache_misses, remote_fx_graph_cache,
                       remote_aot_autograd_cache, torch_graph_breaks, torch_cache))

namespace detail {

/// What a process's compiles took, by the state in which they found the cache. None has the time of
/// the C++ header that PyTorch precompiles once for a machine.
struct CompileCost {
    using span = gauge<std::optional<std::chrono::nanoseconds>>;

    span torch_cold_compile_time{};
    span torch_warm_compile_time{};
    span torch_partly_warm_compile_time{};
    std::optional<std::string> torch_compile_state{};
};
BOOST_DESCRIBE_STRUCT(CompileCost, (),
                      (torch_cold_compile_time, torch_warm_compile_time,
                       torch_partly_warm_compile_time, torch_compile_state))

} // namespace detail

template <>
inline constexpr trait member_traits<&detail::CompileCost::torch_warm_compile_time> =
    trait::always_compared;

template <>
inline constexpr trait member_traits<&detail::CompileCost::torch_cold_compile_time> =
    trait::always_compared | trait::first_call_varies;

template <>
inline constexpr trait member_traits<&detail::CompileCost::torch_partly_warm_compile_time> =
    trait::always_compared | trait::first_call_varies;

template <>
inline constexpr trait member_traits<&detail::CompileCost::torch_compile_state> =
    trait::describes_cache;

template <>
inline constexpr trait member_traits<&CompileTotals::torch_cache> = trait::describes_cache;

// After a hit in AOTAutograd's cache, a backward graph has no compile of its own.
template <>
inline constexpr trait member_traits<&CompileTotals::torch_compiles> =
    trait::zero_is_worst | trait::first_call_varies;

template <>
inline constexpr trait member_traits<&CompileTotals::torch_graph_breaks> = trait::repeats_exactly;

template <>
inline constexpr trait member_traits<&CompileTotals::fused_subsets> = trait::first_call_varies;

template <>
inline constexpr trait member_traits<&CompileTotals::local_fx_graph_cache_hits> =
    trait::first_call_varies;

template <>
inline constexpr trait member_traits<&CompileTotals::local_fx_graph_cache_misses> =
    trait::first_call_varies;

} // namespace runsheet
