#pragma once
// What a round of a benchmark says of PyTorch as a whole, beside its probes' samples.
#include "call_watch.hpp"
#include "errors.hpp"

#include <runsheet/harness/requests.hpp>
#include <runsheet/results/machine.hpp>
#include <runsheet/torch/compile_probe.hpp>

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace runsheet::detail {

struct UncompiledCalls {
    /// In one iteration, of functions that have compiled graphs and yet ran eagerly.
    std::optional<std::uint64_t> torch_uncompiled_calls{};
};
BOOST_DESCRIBE_STRUCT(UncompiledCalls, (), (torch_uncompiled_calls))

} // namespace runsheet::detail

template <>
inline constexpr runsheet::trait runsheet::schema_traits<runsheet::detail::UncompiledCalls> =
    runsheet::trait::repeats_exactly;

#pragma GCC visibility push(hidden)
namespace runsheet::detail {

/// All null unless the program has imported PyTorch.
inline result_context pytorch_context() {
    result_context found;
    py::object const torch = imported("torch");
    if (!py::hasattr(torch, "get_num_threads")) return found;
    found.torch_version = text_of(torch.attr("__version__"));
    found.torch_threads = torch.attr("get_num_threads")().cast<std::int64_t>();
    return found;
}

/// A `call_watcher`. Past its recompile limit Dynamo counts nothing, and just runs the function's
/// own code, where it would have run that of a graph.
class uncompiled_watcher {
public:
    std::uint64_t seen = 0;

    void enter(py::handle /*frame*/, py::handle code) {
        if ((was_on_ || is_dynamo_on()) && py::len(graphs_of_(code)) != 0) ++seen;
    }
    /// Some versions turn Dynamo off for the very frame that it leaves alone.
    void leave() { was_on_ = is_dynamo_on(); }
    void call_built_in() {}

private:
    [[nodiscard]] bool is_dynamo_on() const {
        py::object const callback = set_callback_(py::none{});
        set_callback_(callback);
        return !callback.is_none();
    }

    bool was_on_ = false;
    py::object frames_ = imported("torch._C._dynamo.eval_frame");
    py::object set_callback_ = frames_.attr("set_eval_frame");
    py::object graphs_of_ = frames_.attr("_debug_get_cache_entry_list");
};

/// Make it before the benchmark's set-up, which may compile too.
class pytorch_round {
public:
    pytorch_round() { cost_.start(); }
    pytorch_round(pytorch_round const&) = delete;
    pytorch_round& operator=(pytorch_round const&) = delete;
    ~pytorch_round() { cost_.stop(); }

    /// Call it once the body has been sampled.
    void report(requests& to, any_body& body) {
        cost_.stop();
        to.report(cost_, origin::probe);
        add_to_context(to.record.taken, pytorch_context());
        UncompiledCalls const calls = uncompiled_calls(to, body);
        row_source row{calls};
        to.report(row, origin::probe_detail);
        if (calls.torch_uncompiled_calls > 0U)
            to.warn("a compiled function ran eagerly, as it does past Dynamo's recompile limit");
    }

private:
    /// Versions differ in how they word that.
    static bool has_met_a_limit() {
        for (auto const& [reason, count] : dynamo_group("unimplemented")) {
            if (reason.substr(0, reason.find('\n')).find("limit") != std::string::npos) return true;
        }
        return false;
    }

    /// It takes one more call, but only in a process where Dynamo has met its limit.
    static UncompiledCalls uncompiled_calls(requests& asked, any_body& body) try {
        if (!has_met_a_limit()) return {0};
        uncompiled_watcher watcher;
        if (asked.set_up) asked.set_up(1);
        body.begin_sample({});
        {
            call_watch const watching{watcher};
            body.run(1);
        }
        if (asked.tear_down) asked.tear_down();
        return {watcher.seen};
    } catch (std::exception const& error) {
        std::string_view const why = error.what();
        asked.reported.explain(keys<UncompiledCalls>[0],
                               concat({"one more call failed: ", why.substr(0, why.find('\n'))}));
        return {};
    }

    erased_probe<compile_cost_probe> cost_{{}};
};

} // namespace runsheet::detail
#pragma GCC visibility pop
