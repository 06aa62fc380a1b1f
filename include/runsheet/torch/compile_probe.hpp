#pragma once
#include <runsheet/metrics/compiles.hpp>
#include <runsheet/posix/process_wide.hpp>
#include <runsheet/schema/sample_info.hpp>
#include <runsheet/torch/break_hook.hpp>
#include <runsheet/torch/record_hook.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

namespace runsheet {
namespace detail {

#pragma GCC visibility push(hidden)
/// The hooks that together record a compile.
struct all_hooks {
    cache_hook cache;
    fusion_hook fusion;
    break_hook breaks;
    record_hook record{cache};
};

/// PyTorch is patched once, however many objects ask. The GIL guards this.
struct shared_hooks {
    static std::string shared_name() { return "PyTorch hooks"; }

    std::optional<all_hooks> installed;
    int users = 0;
};
#pragma GCC visibility pop

class compile_cost_probe;

} // namespace detail

/// Whether each fusion also stores its graph and prints a line on standard error. Printing a graph
/// costs seconds on a large model.
enum class log_fusions : std::uint8_t { no, yes };

/// For its lifetime, PyTorch's work goes to the event tables `compiles`, `graph_breaks` and
/// `fusions`. It takes the GIL itself and imports nothing. Destroy it before the interpreter ends.
class [[nodiscard]] compile_hooks {
public:
    /// Throws `std::logic_error` if no interpreter is running.
    explicit compile_hooks(log_fusions verbose = log_fusions::no)
        : verbose_{verbose == log_fusions::yes ? 1 : 0} {
        if (Py_IsInitialized() == 0)
            throw std::logic_error{std::string{"cannot hook PyTorch: "} + detail::no_interpreter};
        pybind11::gil_scoped_acquire const gil;
        auto& shared = detail::process_wide<detail::shared_hooks>();
        if (!shared.installed) shared.installed.emplace();
        ++shared.users;
        detail::process_wide<detail::fusion_logging>().wanted += verbose_;
    }
    compile_hooks(compile_hooks const&) = delete;
    compile_hooks& operator=(compile_hooks const&) = delete;

    ~compile_hooks() {
        if (Py_IsInitialized() == 0) return;
        pybind11::gil_scoped_acquire const gil;
        detail::process_wide<detail::fusion_logging>().wanted -= verbose_;
        auto& shared = detail::process_wide<detail::shared_hooks>();
        if (--shared.users == 0) shared.installed.reset();
    }

private:
    int verbose_;
};

/// Holds `compile_hooks` during each timed run, and gives that run's `CompileTotals`.
class compile_probe {
    using storage = detail::recorder_storage<detail::HookCounts>;

public:
    explicit compile_probe(log_fusions verbose = log_fusions::no) : verbose_{verbose} {}
    compile_probe(compile_probe const& other) : verbose_{other.verbose_} {}
    compile_probe& operator=(compile_probe const&) = delete;

    void start() {
        lacks_ = {};
        window_ = std::make_unique<storage::window>();
        if (Py_IsInitialized() == 0) return lacks_.all(detail::no_interpreter);
        hooks_.emplace(verbose_);
        detail::process_wide<storage>().open(*window_);
    }

    void stop() {
        if (!hooks_) return;
        pybind11::gil_scoped_acquire const gil;
        detail::bookkeeping([&] {
            auto& hooks = detail::process_wide<detail::shared_hooks>().installed.value();
            hooks.cache.settle_rest();
            lacks_ = {hooks.record.why_missing(),
                      hooks.record.why_missing("duration_us"),
                      hooks.fusion.why_missing(),
                      hooks.record.why_missing("inductor_fx_local_cache_hit_count"),
                      hooks.cache.why_missing(),
                      hooks.breaks.why_missing()};
        });
        detail::process_wide<storage>().close(*window_);
        hooks_.reset();
    }

    CompileTotals collect(sample_info& info) {
        auto const& counts = window_->checked_totals();
        if (counts.failures != 0)
            lacks_.all("a hook into PyTorch failed: " +
                       detail::events().writer.losses().last_cause);
        if (counts.hid_fusions_again != 0) lacks_.fusions = detail::never_recorded;
        if (counts.hid_fusions != 0) info.warn(lacks_.fusions = detail::warm_cache_advice);
        if (counts.remote_fx_graph.errors != 0)
            info.warn("the remote FX graph cache failed; its server may be down");
        if (counts.remote_autograd.errors != 0)
            info.warn("the remote AOTAutograd cache failed; its server may be down");

        auto const known = [&](std::string const& reason, std::string_view prefix) {
            for (auto const key : keys<CompileTotals>) {
                if (!reason.empty() && key.starts_with(prefix)) info.missing.emplace(key, reason);
            }
            return reason.empty();
        };
        CompileTotals totals;
        if (known(lacks_.records, "torch_compiles")) totals.torch_compiles = counts.compiles;
        if (known(lacks_.durations, "torch_compile_time"))
            totals.torch_compile_time =
                counts.compiles == 0 ? std::chrono::nanoseconds{} : counts.compile_time;
        if (known(lacks_.fusions, "fused_")) totals.fused_subsets = counts.fused_subsets;
        if (known(lacks_.local_counts, "local_")) {
            totals.local_fx_graph_cache_hits = counts.local_hits;
            totals.local_fx_graph_cache_misses = counts.local_misses;
        }
        if (known(lacks_.remote_calls, "remote_")) {
            totals.remote_fx_graph_cache = counts.remote_fx_graph;
            totals.remote_aot_autograd_cache = counts.remote_autograd;
        }
        if (known(lacks_.breaks, "torch_graph_breaks"))
            totals.torch_graph_breaks = counts.graph_breaks;
        totals.torch_cache = detail::cache_text(counts);
        info.explain_nulls(totals, detail::never_recorded);
        return totals;
    }

private:
    friend class detail::compile_cost_probe;

    /// Why each group of keys cannot be had; empty where it can.
    struct reasons {
        std::string records, durations, fusions, local_counts, remote_calls, breaks;
        void all(std::string const& reason) {
            *this = {reason, reason, reason, reason, reason, reason};
        }
    };

    log_fusions verbose_;
    std::optional<compile_hooks> hooks_;
    std::unique_ptr<storage::window> window_ = std::make_unique<storage::window>();
    reasons lacks_;
};

namespace detail {

/// Gives `CompileCost`. A backend that has no cache is always cold.
class compile_cost_probe {
public:
    void start() {
        whole_.start();
        pybind11::gil_scoped_acquire const gil;
        bookkeeping([&] {
            earlier_ = sum_of(dynamo_group("inductor")) != 0
                           ? ", after earlier compiles by Inductor"
                       : sum_of(dynamo_group("frames")) != 0 ? ", after earlier compiles"
                                                             : "";
        });
    }
    void stop() { whole_.stop(); }

    CompileCost collect(sample_info& info) {
        sample_info theirs;
        CompileTotals const totals = whole_.collect(theirs);
        HookCounts counts = whole_.window_->checked_totals();
        CompileCost cost;
        if (totals.torch_compile_time && counts.compiles != 0) {
            cache_warmth const warmth = warmth_of(counts);
            (warmth == cache_warmth::warm    ? cost.torch_warm_compile_time
             : warmth == cache_warmth::mixed ? cost.torch_partly_warm_compile_time
                                             : cost.torch_cold_compile_time) =
                std::max(*totals.torch_compile_time - counts.header_time,
                         std::chrono::nanoseconds{});
            counts.built_headers = 0;
            cost.torch_compile_state = cache_text(counts).value_or("cold") + earlier_;
        }
        info.explain_nulls(cost, totals.torch_compile_time
                                     ? never_recorded
                                     : theirs.missing[std::string{keys<CompileTotals>[1]}]);
        return cost;
    }

private:
    compile_probe whole_;
    char const* earlier_ = ""; ///< A process's first compile also pays for PyTorch's start.
};

} // namespace detail

} // namespace runsheet
