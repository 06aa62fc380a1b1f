#pragma once
// Logs each graph break with its place. PyTorch's counters keep only the reason.
#include <runsheet/metrics/graph_breaks.hpp>
#include <runsheet/record/events.hpp>
#include <runsheet/torch/hook.hpp>

#include <string>
#include <tuple>

#pragma GCC visibility push(hidden)
namespace runsheet::detail {

class break_hook {
public:
    [[nodiscard]] std::string why_missing() const { return hook_.why_missing(); }

private:
    static void take(py::object const& module, py::object const& reason, py::object const& error) {
        // Each frame that an error passes through reports it.
        if (py::bool_{py::getattr(error, "logged", py::none{})}) return;
        hook_recorder<>::record<&HookCounts::graph_breaks>(1);
        if (!events_on()) return;
        py::object traced = py::getattr(error, "real_stack", py::none{});
        if (traced.is_none())
            traced = imported("torch._guards").attr("TracingContext").attr("extract_stack")();
        auto const frames =
            imported("traceback")
                .attr("format_list")(module.attr("get_stack_above_dynamo")() + traced);
        GraphBreakEvent row =
            graph_break_of(text_of(reason), text_of(py::str{""}.attr("join")(frames)));
        row.compile_id = current_compile_id();
        log_event<"graph_breaks">(row);
    }

    static void install(module_hook& hook, py::object const& module) {
        std::ignore = hook.require(module, "get_stack_above_dynamo");
        hook.precede(hook.require(module, "InstructionTranslatorBase"), "log_graph_break",
                     [module](py::args const& args, py::kwargs const& kwargs) {
                         take(module, argument(args, kwargs, 2, "reason"),
                              argument(args, kwargs, 3, "exc"));
                     });
    }

    module_hook hook_{"torch._dynamo.symbolic_convert", install};
};

} // namespace runsheet::detail
#pragma GCC visibility pop
