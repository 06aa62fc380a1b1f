#pragma once
// Turns each of PyTorch's CompilationMetrics into a row as it is made. PyTorch keeps only the
// last 64.
#include <runsheet/metrics/compilation_metrics.hpp>
#include <runsheet/metrics/compiles.hpp>
#include <runsheet/record/events.hpp>
#include <runsheet/torch/cache_hook.hpp>
#include <runsheet/torch/cache_state.hpp>
#include <runsheet/torch/compile_site.hpp>
#include <runsheet/torch/dynamo_probe.hpp>
#include <runsheet/torch/fusion_hook.hpp>
#include <runsheet/torch/hook.hpp>
#include <runsheet/torch/phase_watch.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#pragma GCC visibility push(hidden)
namespace runsheet::detail {

inline constexpr char const* warm_cache_advice =
    "a warm cache hid the fusion passes; set TORCHINDUCTOR_FORCE_DISABLE_CACHES=1 to see them";

/// Reads one record, and keeps the names of the fields that this PyTorch lacks.
class record_reader {
public:
    explicit record_reader(py::object record) : record_{std::move(record)} {}

    CompileEvent::text text(char const* name) { return text_unless_none(field(name)); }

    template <class T>
    std::optional<T> value(char const* name) {
        auto const found = field(name);
        return found.is_none() ? std::nullopt : std::optional{found.cast<T>()};
    }

    CompileEvent::span span(char const* name) {
        auto const count = value<std::int64_t>(name);
        return count ? CompileEvent::span{std::chrono::microseconds{*count}} : std::nullopt;
    }

    /// PyTorch leaves a count that it never raised at None.
    CompileEvent::count count(char const* name) {
        auto const counted = value<std::uint64_t>(name);
        return py::hasattr(record_, name) ? CompileEvent::count{counted.value_or(0)} : std::nullopt;
    }

    [[nodiscard]] std::string lacking() const {
        return absent_.empty() ? "" : torch_lacks(absent_);
    }

private:
    py::object field(char const* name) {
        if (!py::hasattr(record_, name)) (absent_ += absent_.empty() ? "" : ", ") += name;
        return py::getattr(record_, name, py::none{});
    }

    py::object record_;
    std::string absent_;
};

class record_hook {
public:
    explicit record_hook(cache_hook& cache) : cache_{&cache} {}
    record_hook(record_hook const&) = delete;
    record_hook& operator=(record_hook const&) = delete;

    [[nodiscard]] std::string why_missing() const { return hook_.why_missing(); }

    /// Why records cannot have this field; empty if they can.
    [[nodiscard]] std::string why_missing(char const* field) const {
        auto const records =
            py::getattr(imported("torch._dynamo.utils"), "CompilationMetrics", py::none{});
        if (auto reason = why_missing(); !reason.empty() || records.is_none()) return reason;
        return py::hasattr(records, field) ? "" : torch_lacks(field);
    }

private:
    /// Empty where the counters cannot be read.
    static std::optional<std::uint64_t> cache_hits_so_far() {
        try {
            return dynamo_group("inductor")["fxgraph_cache_hit"] +
                   dynamo_group("aot_autograd")["autograd_cache_hit"];
        } catch (std::exception const&) {
            return std::nullopt;
        }
    }

    void take(py::object const& record) {
        // Autotuning and CUDA graph capture at run time get records too, but are not compiles.
        if (py::bool_{py::getattr(record, "is_runtime", py::none{})}) return;
        dynamo_clears(); // So that a clearing between two compiles is seen.
        record_reader from{record};
        CompileEvent row = read_compilation_metrics(from);
        cache_->settle(row, from.count("inductor_fx_remote_cache_hit_count"),
                       from.count("aotautograd_remote_cache_hit_count"));
        auto const hits_before = std::exchange(cache_hits_, cache_hits_so_far());
        if (hits_before && cache_hits_)
            row.passes_hidden_by_cache = *cache_hits_ != 0 && *cache_hits_ != *hits_before;
        phases_.settle(row);
        site_.settle(row);
        bool const is_repeated = caches_.settle(row);
        for (auto const& reason : {from.lacking(), cache_->why_missing(), phases_.why_missing()}) {
            if (!reason.empty()) row.missing = row.missing ? *row.missing + "; " + reason : reason;
        }
        log_event<"compiles">(row);

        using totals = hook_recorder<>;
        totals::record<&HookCounts::compiles>(1);
        if (row.compile_time) totals::record<&HookCounts::compile_time>(*row.compile_time);
        totals::record<&HookCounts::local_hits>(row.local_fx_graph_cache_hits.value_or(0));
        totals::record<&HookCounts::local_misses>(row.local_fx_graph_cache_misses.value_or(0));
        if (row.passes_hidden_by_cache != true) return;
        if (is_repeated) return totals::record<&HookCounts::hid_fusions_again>(1);
        totals::record<&HookCounts::hid_fusions>(1);
        if (logs_fusions()) print_for_compile(row.compile_id, warm_cache_advice);
    }

    cache_hook* cache_;
    std::optional<std::uint64_t> cache_hits_ = cache_hits_so_far();
    phase_watch phases_;
    cache_watch caches_;
    compile_site site_;
    module_hook hook_{"torch._dynamo.utils", [this](module_hook& hook, py::object const& module) {
                          // PyTorch calls this with every finished record, whatever its logging
                          // settings.
                          hook.precede(
                              module, "add_compilation_metrics_to_chromium",
                              [this](py::args const& args, py::kwargs const&) { take(args[0]); });
                          phases_.install(hook, module, caches_);
                      }};
};

} // namespace runsheet::detail
#pragma GCC visibility pop
