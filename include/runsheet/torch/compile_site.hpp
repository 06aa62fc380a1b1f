#pragma once
// Whose call a compile was for, and why the graphs that it had did not serve.
#include <runsheet/format/lists.hpp>
#include <runsheet/metrics/compiles.hpp>
#include <runsheet/metrics/graph_breaks.hpp>
#include <runsheet/torch/hook.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#pragma GCC visibility push(hidden)
namespace runsheet::detail {

class compile_site {
public:
    compile_site() = default;
    compile_site(compile_site const&) = delete;
    compile_site& operator=(compile_site const&) = delete;

    /// For the compile that is about to end on this thread.
    void settle(CompileEvent& row) {
        if (auto const found = failed_guards_.extract(row.compile_id))
            row.failed_guards = found.mapped();
        if (!row.co_name) return;
        auto const module_type = imported("torch.nn").attr("Module");
        auto frame =
            py::reinterpret_borrow<py::object>(reinterpret_cast<PyObject*>(PyEval_GetFrame()));
        for (; frame && !frame.is_none() && !row.caller_filename; frame = frame.attr("f_back")) {
            py::object const code = frame.attr("f_code");
            if (!row.module_class && text_of(code.attr("co_name")) == "_call_impl") {
                py::object const self = frame.attr("f_locals").attr("get")("self");
                if (py::isinstance(self, module_type))
                    row.module_class = text_of(
                        py::type::handle_of(self.attr("_modules").attr("get")("_orig_mod", self))
                            .attr("__name__"));
            }
            if (std::string file = text_of(code.attr("co_filename")); !is_library_file(file)) {
                row.caller_filename = std::move(file);
                row.caller_lineno = frame.attr("f_lineno").cast<std::uint64_t>();
            }
        }
    }

private:
    /// PyTorch's record has only the first reason. It may ask twice, and then wants the first
    /// answer.
    void install(module_hook& hook, py::object const& module) {
        constexpr char const* name = "get_and_maybe_log_recompilation_reasons";
        hook.wrap(module,
                  py::hasattr(module, name) ? name : "get_and_maybe_log_recompilation_reason",
                  [this](py::object const& plain, py::args const& args, py::kwargs const& kwargs) {
                      py::object reasons = plain(*args, **kwargs);
                      bookkeeping([&] {
                          std::vector<std::string> lines;
                          for (auto const reason : reasons) {
                              std::string const text = text_of(reason);
                              lines.push_back(text.substr(0, text.find('\n')));
                          }
                          if (!lines.empty())
                              failed_guards_.emplace(current_compile_id(), joined(lines, "\n"));
                      });
                      return reasons;
                  });
    }

    std::map<std::optional<std::string>, std::string> failed_guards_; ///< By compile id.
    module_hook hook_{
        "torch._dynamo.convert_frame",
        [this](module_hook& hook, py::object const& module) { install(hook, module); }};
};

} // namespace runsheet::detail
#pragma GCC visibility pop
