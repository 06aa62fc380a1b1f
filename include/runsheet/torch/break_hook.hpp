#pragma once
// Logs each graph break with its place. PyTorch's counters keep only the reason.
#include <runsheet/metrics/graph_breaks.hpp>
#include <runsheet/record/events.hpp>
#include <runsheet/torch/hook.hpp>

#include <string>

#pragma GCC visibility push(hidden)
namespace runsheet::detail {

class break_hook {
public:
    [[nodiscard]] std::string why_missing() const { return hook_.why_missing(); }

private:
    /// `traced` is the user's stack within the compiled function, or None.
    static void take(py::object const& reason, py::object traced) {
        hook_recorder<>::record<&HookCounts::graph_breaks>(1);
        if (!events_on()) return;
        if (traced.is_none())
            traced = imported("torch._guards").attr("TracingContext").attr("extract_stack")();
        py::object const above =
            py::getattr(imported("torch._dynamo.exc"), "get_stack_above_dynamo", py::none{});
        py::list stack = above.is_none() ? py::list{} : py::list{above()};
        stack.attr("extend")(traced);
        auto const frames = imported("traceback").attr("format_list")(stack);
        GraphBreakEvent row =
            graph_break_of(text_of(reason), text_of(py::str{""}.attr("join")(frames)));
        row.compile_id = current_compile_id();
        log_event<"graph_breaks">(row);
    }

    /// By version, it is a function or a method, and is given the stack or the error that has it.
    /// So its arguments are found by their names.
    static void install(module_hook& hook, py::object const& module) {
        constexpr char const* name = "log_graph_break";
        py::object const owner =
            py::hasattr(module, name) ? module : hook.require(module, "InstructionTranslatorBase");
        py::object const code = py::getattr(hook.require(owner, name), "__code__", py::none{});
        py::object const names =
            code.is_none() ? py::object{py::tuple{}} : code.attr("co_varnames");
        hook.precede(owner, name, [names](py::args const& args, py::kwargs const& kwargs) {
            py::dict const given{imported("builtins").attr("zip")(names, args)};
            given.attr("update")(kwargs);
            py::object const error = given.attr("get")("exc");
            // Each frame that an error passes through reports it.
            if (py::bool_{py::getattr(error, "logged", py::none{})}) return;
            take(given.attr("get")("reason", ""),
                 py::getattr(error, "real_stack", given.attr("get")("user_stack")));
        });
    }

    module_hook hook_{"torch._dynamo.symbolic_convert", install};
};

} // namespace runsheet::detail
#pragma GCC visibility pop
