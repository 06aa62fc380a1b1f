#pragma once
#include <runsheet/metrics/dynamo_counters.hpp>
#include <runsheet/posix/process_wide.hpp>
#include <runsheet/schema/arithmetic.hpp>
#include <runsheet/schema/sample_info.hpp>
#include <runsheet/torch/python.hpp>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <map>
#include <stdexcept>
#include <string>

namespace runsheet {
namespace detail {

inline constexpr char const* no_interpreter = "no Python interpreter is running";

/// One group of `torch._dynamo.utils.counters`; empty before Dynamo is imported. Needs the GIL.
inline tally dynamo_group(char const* group) {
    tally counts;
    if (imported("torch._dynamo").is_none()) return counts;
    auto const all = py::getattr(imported("torch._dynamo.utils"), "counters", py::none{});
    if (all.is_none()) throw std::runtime_error{torch_lacks("torch._dynamo.utils.counters")};
    // Indexing would add the group to PyTorch's defaultdict.
    for (auto const& [name, count] : py::dict{all.attr("get")(group, py::dict{})}) {
        if (py::isinstance<py::int_>(count) && count > py::int_{0})
            labelled_access::unbounded(counts, text_of(name)) += count.cast<std::uint64_t>();
    }
    return counts;
}

inline std::uint64_t sum_of(tally const& counts) {
    std::uint64_t sum = 0;
    for (auto const& [name, count] : counts) sum += count;
    return sum;
}

/// The process's one view of Dynamo's counters.
struct dynamo_watch {
    static std::string shared_name() { return "Dynamo watch"; }
    PyObject* stats = nullptr; ///< Never released, so that no later object has its address.
    std::uint64_t clears = 0;
};

/// How often `counters.clear()` has been seen to have run, which replaces each group. Counts alone
/// would not show it once they had risen again. Needs the GIL.
inline std::uint64_t dynamo_clears() {
    auto& watch = process_wide<dynamo_watch>();
    auto const all = py::getattr(imported("torch._dynamo.utils"), "counters", py::dict{});
    py::object stats = all.attr("get")("stats");
    if (stats.ptr() == watch.stats) return watch.clears;
    if (watch.stats != nullptr) ++watch.clears;
    watch.stats = stats.is_none() ? nullptr : stats.release().ptr();
    return watch.clears;
}

} // namespace detail

/// What Dynamo's counters gained during the timed run. It takes the GIL itself, and imports
/// nothing.
class dynamo_probe {
public:
    void start() {
        why_missing_.clear();
        before_ = snapshot();
        clears_before_ = clears_;
    }
    void stop() { after_ = snapshot(); }

    DynamoProfile collect(sample_info& info) {
        auto gained = difference();
        if (!why_missing_.empty()) {
            info.explain_nulls(DynamoProfile{}, why_missing_);
            return {};
        }
        auto const frames = gained["frames"]["total"];
        // Reasons are subtracted first and counted second, or one seen before would be missed.
        DynamoCounters const counters{
            .calls_captured = gained["stats"]["calls_captured"],
            .unique_graphs = gained["stats"]["unique_graphs"],
            .graph_breaks = detail::sum_of(gained["graph_break"]),
            .unique_graph_breaks = gained["graph_break"].size(),
            .fallbacks_to_eager = frames - std::min(frames, gained["frames"]["ok"]),
            .autograd_captures = gained["compiled_autograd"]["captures"],
            .autograd_compiles = gained["compiled_autograd"]["compiles"],
            .cudagraph_skips = gained["inductor"]["cudagraph_skips"],
            .unimplemented_breaks = detail::sum_of(gained["unimplemented"]),
            .graph_break_reasons = gained["graph_break"],
            .unimplemented_reasons = gained["unimplemented"]};
        if (!info.first_call && (frames != 0 || counters.unique_graphs != 0)) {
            info.warn("Dynamo compiled again after the first call; the table compiles says why");
        }
        if (counters.fallbacks_to_eager != 0) {
            info.warn("Dynamo fell back to eager; dynamo_unimplemented_reasons may say why");
        }
        return {counters};
    }

private:
    using groups = std::map<std::string, tally>;

    groups snapshot() {
        groups all;
        if (Py_IsInitialized() == 0) {
            why_missing_ = detail::no_interpreter;
            return all;
        }
        pybind11::gil_scoped_acquire const gil;
        try {
            for (char const* const name : {"stats", "frames", "graph_break", "unimplemented",
                                           "compiled_autograd", "inductor"}) {
                all[name] = detail::dynamo_group(name);
            }
            clears_ = detail::dynamo_clears();
        } catch (std::exception const& error) {
            why_missing_ = error.what();
        }
        return all;
    }

    groups difference() {
        groups gained;
        for (auto const& [name, earlier] : before_) {
            if (auto const more = detail::gained_since(earlier, after_[name]);
                more && clears_ == clears_before_) {
                gained[name] = *more;
            } else if (why_missing_.empty()) {
                why_missing_ = "Dynamo's counters were cleared during the run";
            }
        }
        return gained;
    }

    groups before_;
    groups after_;
    std::uint64_t clears_before_ = 0;
    std::uint64_t clears_ = 0;
    std::string why_missing_ = "the probe has not run";
};

} // namespace runsheet
