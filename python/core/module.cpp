// runsheet._core: the C++ library, as the Python package calls it. `_core.pyi` has the signatures.
#include "call_pass.hpp"
#include "in_process.hpp"
#include "operator_probe.hpp"
#include "python_state.hpp"
#include "sigterm_watch.hpp"

#include <runsheet/main.hpp>
#include <runsheet/metrics/cuda_profile.hpp>
#include <runsheet/suite/definition.hpp>
#include <runsheet/torch/compile_probe.hpp>

#include <pybind11/functional.h>
#include <pybind11/stl.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace runsheet::detail {
namespace {

using words = std::vector<std::string>;

/// Paths and arguments need not be UTF-8.
py::object decoded(std::string const& text) {
    return imported("os").attr("fsdecode")(py::bytes{text});
}

py::dict dict_of(result_report const& report) {
    using namespace py::literals;
    py::object speedup = py::none{};
    if (auto const& found = report.speedup)
        speedup =
            py::make_tuple(found->value, found->low, found->high, found->verdict, found->text);
    return py::dict{"speedup"_a = speedup,
                    "write"_a = report.write,
                    "line"_a = report.line,
                    "folder"_a = decoded(report.folder),
                    "summary"_a = decoded(report.summary),
                    "cells"_a = report.cells,
                    "notes"_a = report.notes,
                    "times"_a = report.times,
                    "figures"_a = report.figures,
                    "rows"_a = report.rows};
}

auto calling(py::object const& function) {
    return [function] { in_python(function); };
}

template <axis_type T>
void add_values(benchmark_definition& to, std::string const& name, std::vector<T> const& values) {
    benchmark_handle{to}.axis(name, values);
}

void bind_state(py::module_& module) {
    using self = python_state const&;
    py::class_<python_state, std::shared_ptr<python_state>>{module, "State"}
        .def("axis",
             [](self of, std::string const& name) {
                 return decoded(of.get().axis<std::string>(name));
             })
        .def("is_brief", &python_state::is_brief)
        .def("lasting_folder", [](self of) { return decoded(plan_of(of.get()).lasting_folder); })
        .def("goes_on_elsewhere",
             [](self of) { return of.asked().record.taken.progress.awaits_passes; })
        .def("measure", &python_state::measure)
        .def("report", &python_state::report)
        .def("skip", &python_state::skip)
        .def("check",
             [](self of, py::object const& is_right) {
                 of.get().check(
                     [is_right] { return in_python([&] { return is_right().cast<bool>(); }); });
             })
        .def("before_each_sample",
             [](self of, py::object const& set_up, bool takes_count) {
                 if (!takes_count) return of.get().before_each_sample(calling(set_up));
                 of.get().before_each_sample(
                     [set_up](std::uint64_t count) { in_python([&] { set_up(count); }); });
             })
        .def("after_each_sample",
             [](self of, py::object const& tear_down) {
                 of.get().after_each_sample(calling(tear_down));
             })
        .def("explain", [](self of, std::string const& key,
                           std::string const& why) { of.asked().reported.explain(key, why); })
        .def("warn", [](self of, std::string const& text) { of.get().warn(text); })
        .def("label", [](self of, std::string const& name,
                         std::string const& value) { of.get().label(name, value); })
        .def("items_per_iteration",
             [](self of, double count) { of.get().items_per_iteration(count); })
        .def("bytes_per_iteration",
             [](self of, double count) { of.get().bytes_per_iteration(count); });
}

void bind_benchmark(py::module_& module) {
    using self = benchmark_definition&;
    py::class_<benchmark_definition>{module, "Benchmark"}
        .def("flag_axis", &add_values<bool>)
        .def("integer_axis", &add_values<long long>)
        .def("real_axis", &add_values<double>)
        .def("text_axis",
             [](self of, std::string const& name, words const& values, bool takes_others) {
                 add_values(of, name, values);
                 if (!takes_others) of.axes.back().rules = nullptr;
             })
        .def("baseline",
             [](self of, std::string const& name, std::size_t position) {
                 of.baseline = {name,
                                std::ranges::find(of.axes, name, &axis::name)->values.at(position)};
             })
        .def("costly_rounds", [](self of, std::uint64_t count) { of.costly_rounds = count; })
        .def("fit", [](self of, std::string const& name) { of.fit_axis = name; })
        .def("timed_by",
             [](self of, std::string const& key) {
                 of.clock_key = key;
                 of.clock_is_gpu = std::ranges::count(keys<CudaProfile>, key) != 0;
             })
        .def("iterations", [](self of, std::uint64_t count) { of.settings.iterations = count; })
        .def("time_budget", [](self of, double seconds) { of.settings.time_budget = seconds; })
        .def("timeout", [](self of, double seconds) { of.settings.timeout = seconds; });
}

benchmark_definition& add_benchmark(suite& to, std::string const& name,
                                    py::object const& function) {
    to.add(name, [function](state& current) { python_state::run(function, current); });
    benchmark_definition& added = definition_of(to).benchmarks.back();
    std::string_view const version = Py_GetVersion();
    added.build = {kept_text("Python " + std::string{version.substr(0, version.find(' '))}), true};
    added.raises_cuda_errors = true;
    added.counts_calls = &python_call_counting;
    return added;
}

/// A child exits inside the harness, and must still flush Python's output and run its exit
/// handlers.
int run_as_program(suite& all, words const& command) {
    definition_of(all).exit_child = Py_Exit;
    std::vector<char const*> arguments;
    arguments.reserve(command.size());
    for (auto const& word : command) arguments.push_back(word.c_str());
    return runsheet::main(all, static_cast<int>(arguments.size()), arguments.data());
}

void bind_suite(py::module_& module) {
    using self = suite&;
    using text = std::string const&;
    py::class_<open_region>{module, "Region"}.def("close", [](open_region& region,
                                                              py::object const& error) {
        by_name<std::string> labels; // PyTorch may have been imported only within the region.
        result_context const context = pytorch_context();
        if (context.torch_version) labels.emplace_back("torch", *context.torch_version);
        return dict_of(region.close(error.is_none() ? std::nullopt : std::optional{describe(error)},
                                    labels, context));
    });
    py::class_<suite>{module, "Suite"}
        .def(py::init<std::string>())
        .def("add", &add_benchmark, py::return_value_policy::reference_internal)
        .def("flag", [](self all, text name, text help,
                        py::object const& given) { all.flag(name, help, calling(given)); })
        .def("option",
             [](self all, text name, text help, py::object const& given) {
                 all.option(name, help,
                            [given](text value) { in_python([&] { given(decoded(value)); }); });
             })
        .def("after_flags",
             [](self all, py::object const& then) { all.after_flags(calling(then)); })
        .def("label", [](self all, text name, text value) { all.label(name, value); })
        .def("input_path", [](self all, text path) { all.input(path); })
        .def("input_value", [](self all, text name, text value) { all.input(name, value); })
        .def("watch_compiles", [](self all) { all.probe(dynamo_probe{}).probe(compile_probe{}); })
        .def("watch_compile_cost", [](self all) { all.probe(compile_cost_probe{}); })
        .def("watch_operators",
             [](self all, bool writes_trace) { all.probe(operator_probe{writes_trace}); })
        .def("main", &run_as_program)
        .def("measure_here",
             [](self all, words const& flags, bool writes) {
                 py::list reports;
                 for (auto const& one : measure_here(all, flags, writes))
                     reports.append(dict_of(one));
                 return reports;
             })
        .def("begin_region", &begin_region, py::keep_alive<0, 1>{});
}

} // namespace
} // namespace runsheet::detail

PYBIND11_MODULE(_core, module) {
    using namespace runsheet;
    pybind11::module_::import("os");
    module.attr("version") = RUNSHEET_VERSION;
    module.attr("filled_cache_mark") = detail::filled_cache_mark;
    detail::bind_state(module);
    detail::bind_benchmark(module);
    detail::bind_suite(module);
    module.def("describe", &detail::describe);
    module.def("is_round", &detail::is_round);
    module.def("new_run_id", [] { return detail::new_run_id(); });
    pybind11::class_<detail::sigterm_watch>{module, "SigtermWatch"}
        .def(pybind11::init<pybind11::object>())
        .def_static("has_come", &detail::sigterm_watch::has_come)
        .def("close", &detail::sigterm_watch::close);
    struct held_hooks {
        std::optional<compile_hooks> installed;
    };
    pybind11::class_<held_hooks>{module, "CompileHooks"}
        .def(pybind11::init([](bool logs_fusions) {
            auto held = std::make_unique<held_hooks>();
            held->installed.emplace(logs_fusions ? log_fusions::yes : log_fusions::no);
            return held;
        }))
        .def("close", [](held_hooks& held) { held.installed.reset(); });
}
