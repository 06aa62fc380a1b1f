#pragma once
// Follows PyTorch's timed events, for what its record of a compile leaves out.
#include <runsheet/metrics/compile_phases.hpp>
#include <runsheet/torch/cache_state.hpp>
#include <runsheet/torch/dynamo_probe.hpp>
#include <runsheet/torch/hook.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#pragma GCC visibility push(hidden)
namespace runsheet::detail {

class phase_watch {
public:
    /// `module` is `torch._dynamo.utils`. This and `caches` must outlive `hook`.
    void install(module_hook& hook, py::object const& module, cache_watch& caches) {
        auto const logger = py::getattr(module, "ChromiumEventLogger", py::none{});
        for (char const* const name : {"log_event_start", "log_event_end", "log_instant_event"}) {
            if (!py::hasattr(logger, name)) why_missing_ = torch_lacks(name);
        }
        if (!why_missing_.empty()) return;
        hook.precede(logger, "log_event_start",
                     [this, &caches](py::args const& args, py::kwargs const& kwargs) {
                         auto const [event, time] = event_in(args, kwargs);
                         if (event == "dynamo" || event == "entire_backward_compile") {
                             at_start_ = counts_now();
                             caches.look();
                         }
                         phases_.begin(event, time);
                     });
        hook.precede(logger, "log_event_end",
                     [this](py::args const& args, py::kwargs const& kwargs) {
                         auto const [event, time] = event_in(args, kwargs);
                         phases_.end(event, time);
                     });
        hook.precede(
            logger, "log_instant_event", [this](py::args const& args, py::kwargs const& kwargs) {
                auto const metadata = argument(args, kwargs, 3, "metadata");
                if (metadata.is_none()) return;
                phases_.add_instant(event_in(args, kwargs).first, [&](char const* name) {
                    auto const figure = metadata.attr("get")(name);
                    return figure.is_none() ? std::nullopt : std::optional{figure.cast<double>()};
                });
            });
    }

    [[nodiscard]] std::string const& why_missing() const { return why_missing_; }

    /// For the compile that has just ended, once `row` has its times and its caches' counts.
    void settle(CompileEvent& row) {
        phases_.settle(row);
        auto const before = std::exchange(at_start_, {});
        auto const after = counts_now();
        bool const has_inductor = row.inductor_time || row.local_aot_autograd_cache_hits > 0U ||
                                  row.remote_aot_autograd_cache_hits > 0U;
        if (!has_inductor || !before || !after) return;
        if (after->kernels >= before->kernels)
            row.inductor_kernels = after->kernels - before->kernels;
        // A hit repeats the count of kernels, but not that of the passes before them.
        if (after->matches >= before->matches && row.passes_hidden_by_cache != true)
            row.pattern_matches = after->matches - before->matches;
    }

private:
    /// Inductor's running totals.
    struct inductor_counts {
        std::uint64_t kernels;
        std::uint64_t matches;
    };

    /// Empty where they cannot be read.
    static std::optional<inductor_counts> counts_now() try {
        auto const metrics = imported("torch._inductor.metrics");
        return inductor_counts{
            metrics.is_none() ? 0 : metrics.attr("generated_kernel_count").cast<std::uint64_t>(),
            dynamo_group("inductor")["pattern_matcher_count"]};
    } catch (std::exception const&) {
        return std::nullopt;
    }

    static std::pair<std::string, std::chrono::nanoseconds> event_in(py::args const& args,
                                                                     py::kwargs const& kwargs) {
        auto const time = argument(args, kwargs, 2, "time_ns");
        return {py::str{argument(args, kwargs, 1, "event_name")},
                std::chrono::nanoseconds{py::isinstance<py::int_>(time) ? time.cast<std::int64_t>()
                                                                        : 0}};
    }

    compile_phases phases_;
    std::optional<inductor_counts> at_start_;
    std::string why_missing_;
};

} // namespace runsheet::detail
#pragma GCC visibility pop
