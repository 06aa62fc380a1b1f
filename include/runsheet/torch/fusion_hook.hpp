#pragma once
// Logs each run of one of Inductor's group and batch fusion rules.
#include <runsheet/metrics/fusion_event.hpp>
#include <runsheet/record/events.hpp>
#include <runsheet/terminal/printable.hpp>
#include <runsheet/torch/hook.hpp>

#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#pragma GCC visibility push(hidden)
namespace runsheet::detail {

/// How many `compile_hooks` want graphs printed. The GIL guards it.
struct fusion_logging {
    static std::string shared_name() { return "fusion logging"; }
    int wanted = 0;
};

inline bool logs_fusions() { return process_wide<fusion_logging>().wanted != 0; }

inline void print_for_compile(std::optional<std::string> const& compile_id,
                              std::string const& text) {
    std::fprintf(stderr, "%s\n", printable('[' + compile_id.value_or("?") + "] " + text).c_str());
}

inline std::string fusion_line(FusionEvent const& row) {
    std::string line =
        row.pass + ": " +
        (row.subset_size == 0 ? "fused nothing"
                              : "key = " + row.key.value_or("?") +
                                    "; subset size = " + std::to_string(row.subset_size));
    if (!row.graph) return line;
    std::string const here = absolute_path("");
    std::string const path = events().directory() + '/' + *row.graph;
    return line + "; graph: " + path.substr(path.starts_with(here) ? here.size() : 0);
}

class fusion_hook {
public:
    [[nodiscard]] std::string why_missing() const { return hook_.why_missing(); }

private:
    using rows = std::vector<FusionEvent>;

    static FusionEvent identify(py::object const& module, py::handle rule, py::handle graph) {
        FusionEvent row{.pass = text_of(py::type::handle_of(rule).attr("__name__"))};
        row.compile_id = current_compile_id();
        for (auto const& [table, stage] :
             {std::pair{"PRE_GRAD_FUSIONS", "pre_grad"}, {"POST_GRAD_FUSIONS", "post_grad"}}) {
            for (auto const& [name, type] : py::dict{py::getattr(module, table, py::dict{})}) {
                if (!type.is(py::type::handle_of(rule))) continue;
                row.pass = text_of(name);
                row.stage = stage;
            }
        }
        row.nodes_before = row.nodes_after = py::len(graph.attr("nodes"));
        return row;
    }

    /// Stands in for one rule's `fuse(graph, subset)`.
    static py::object noting_subsets(py::handle rule, FusionEvent const& of_rule,
                                     std::shared_ptr<rows> const& fused) {
        return py::cpp_function{[plain = py::object{rule.attr("fuse")},
                                 match = py::object{rule.attr("match")}, of_rule,
                                 fused](py::args const& args, py::kwargs const& kwargs) {
            FusionEvent row = of_rule;
            bookkeeping([&] { // Before fusing, which erases the nodes.
                py::list const subset{py::object{args[1]}};
                row.subset_size = subset.size();
                row.nodes_before = py::len(args[0].attr("nodes"));
                row.key = text_of(match(subset[0]));
            });
            py::object result = plain(*args, **kwargs);
            bookkeeping([&] {
                row.nodes_after = py::len(args[0].attr("nodes"));
                fused->push_back(std::move(row));
            });
            return result;
        }};
    }

    static void log(rows all, FusionEvent const& of_rule, py::handle graph) {
        hook_recorder<>::record<&HookCounts::fused_subsets>(all.size());
        if (all.empty()) all.push_back(of_rule);
        auto const link = !logs_fusions() ? std::nullopt : artifact([&] {
            return text_of(
                graph.attr("python_code")("self", py::arg("verbose") = true).attr("src"));
        });
        for (auto& row : all) {
            row.graph = link;
            log_event<"fusions">(row);
            if (logs_fusions()) print_for_compile(row.compile_id, fusion_line(row));
        }
    }

    static void install(module_hook& hook, py::object const& module) {
        hook.wrap(
            module, "apply_group_batch_fusion",
            [module](py::object const& plain, py::args const& args, py::kwargs const& kwargs) {
                auto const fused = std::make_shared<rows>();
                FusionEvent of_rule;
                std::optional<patch> noting;
                bookkeeping([&] {
                    of_rule = identify(module, args[1], args[0]);
                    noting.emplace(args[1], "fuse", noting_subsets(args[1], of_rule, fused));
                });
                py::object result = plain(*args, **kwargs);
                if (noting) bookkeeping([&] { log(*fused, of_rule, args[0]); });
                return result;
            });
    }

    module_hook hook_{"torch._inductor.fx_passes.group_batch_fusion", install};
};

} // namespace runsheet::detail
#pragma GCC visibility pop
