#include "export/pytorch.hpp"

#include "importers/pytorch/figures.hpp"
#include "importers/pytorch/notes.hpp"
#include "importers/pytorch/settings.hpp"
#include "judge/level.hpp"
#include "judge/variants.hpp"
#include "loading/result_store.hpp"
#include "model/runs.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {
namespace pytorch {
namespace {

/// Leaves out what is null: the uploader fills in only what a record lacks.
cell object_of(by_name<cell> members) {
    std::erase_if(members, [](auto const& member) { return is_null(member.second); });
    return json_text{json_of(members)};
}

cell list_of_one(cell const& item) { return json_text{'[' + json_of(item) + ']'}; }

/// For one iteration, as a table shows it. Empty if it is only a lower bound.
std::optional<double> shown_figure(result const& of, std::string const& name) {
    if (name == of.time_key) return time_of(of);
    level const found = level_of(of, name);
    return found.each.empty() ? std::nullopt : figure_of(of, *found.key);
}

/// The dashboard has a row for each model, backend, mode, dtype and device, so every other axis is
/// a part of the model's name.
struct place {
    std::string model;
    settings how;
    bool is_check = false;
    by_name<cell> extra_info{};

    place(result const& of, bool is_inductor) : model{of.benchmark}, how{.suite = of.suite} {
        how.device =
            is_null(value_in(of.context, "gpu")) || !shown_figure(of, gpu_key) ? "cpu" : "cuda";
        std::map<std::string, std::string*> const fields{{"accelerator", &how.device},
                                                         {"dynamo", &how.backend},
                                                         {"backend", &how.backend},
                                                         {"test", &how.mode},
                                                         {"dtype", &how.dtype}};
        std::set<std::string*> filled;
        for (auto const& [name, value, unit, as] : of.axes) {
            if (auto const field = fields.find(name);
                field != fields.end() && filled.insert(field->second).second) {
                *field->second = axis_text(value);
            } else if (name == check_axis && value == cell{"accuracy"}) {
                is_check = true;
            } else if (name == "batch_size" && is_inductor && !of.plain_id.empty()) {
                extra_info.emplace_back(name, axis_text(value));
            } else {
                model += '/' + name + '=' + axis_text(value);
            }
        }
        if (how.mode == "eval") how.mode = "inference";
        if (how.mode == "train") how.mode = "training";
        extra_info.emplace_back("device", how.device);
        if (is_inductor) extra_info.emplace_back("output", dashboard_name(how, is_check));
    }
};

/// All of a record but its `metric`. The dashboard passes over a record with no dtype or device.
by_name<cell> record_start(result const& of, place const& at, std::string const& benchmark) {
    auto const context = [&](char const* name) { return value_in(of.context, name); };
    by_name<cell> record{
        {"timestamp", of.timestamp ? whole_cell(std::floor(*of.timestamp)) : cell{}},
        {"schema_version", "v3"},
        {"head_sha", text_cell(commit_of(of))},
        {"benchmark", object_of({{"name", benchmark},
                                 {"mode", at.how.mode},
                                 {"dtype", at.how.dtype.empty() ? "unknown" : at.how.dtype},
                                 {"extra_info", object_of(at.extra_info)}})},
        {"model", object_of({{"name", at.model},
                             {"type", "benchmark"},
                             {"backend", at.how.backend},
                             {"origins", list_of_one(of.suite)},
                             {"extra_info", object_of({{note_name, note_on(of)}})}})}};
    if (cell const type = context(at.how.device == "cpu" ? "cpu" : "gpu"); !is_null(type)) {
        record.emplace_back(
            "runners",
            list_of_one(object_of({{"name", at.how.device},
                                   {"type", type},
                                   {"cpu_info", context("cpu")},
                                   {"cpu_count", context("cpus")},
                                   {"gpu_info", context("gpu")},
                                   {"extra_info", object_of({{"hostname", context("host")}})}})));
    }
    return record;
}

cell number_metric(std::string_view name, cell const& value, cell const& note = {}) {
    return object_of({{"name", std::string{name}},
                      {"benchmark_values", list_of_one(value)},
                      {"extra_info", object_of({{note_name, note}})}});
}

/// As PyTorch's own records have a text.
cell text_metric(std::string const& name, std::string const& text) {
    return object_of(
        {{"name", name}, {"extra_info", object_of({{"benchmark_values", list_of_one(text)}})}});
}

/// Under the dashboard's name and in its unit where it has one, and else under ours.
std::vector<cell> number_metrics(result const& of) {
    std::vector<cell> all;
    std::set<std::string> names, keys;
    for (auto const& known : known_figures) {
        std::string const key{known.key};
        auto const value = shown_figure(of, key);
        // The dashboard's compile times are cold.
        if (!value || known.needs == given::warm_cache || of.find(key)->unit != known.unit ||
            !names.emplace(known.name).second)
            continue;
        keys.insert(key);
        all.push_back(number_metric(known.name, *value * known.scale, note_on(*of.find(key))));
    }
    for (auto const& known : known_counters) {
        metric const* const key = of.find(known.key());
        if (key != nullptr && number_of(key->first) && names.emplace(known.name).second)
            all.push_back(number_metric(known.name, key->first));
    }
    for (auto const& key : of.metrics) {
        if (!key.is_number() || key.combines_as == kind::counter || keys.contains(key.key) ||
            has(key.traits, trait::marks_disturbed))
            continue;
        std::string name = key.key;
        while (!names.insert(name).second) name.insert(0, "extra_");
        if (auto const value = shown_figure(of, key.key))
            all.push_back(number_metric(name, *value, note_on(total_behind(of, key))));
    }
    return all;
}

std::vector<cell> metrics_of(result const& of, place const& at) {
    std::vector<cell> all = of.how == status::ok ? number_metrics(of) : std::vector<cell>{};
    if (at.is_check) {
        all.push_back(text_metric("accuracy", of.how == status::ok ? "pass" : of.error));
    } else if (all.empty()) {
        all.push_back(text_metric("status", name_of(of.how)));
    }
    return all;
}

/// Adds what the dashboard shows of a compiled model: its compile time, and how it does against the
/// same model in eager mode, which may be null.
void add_gains(result& compiled, result const* eager) {
    auto const add = [&](std::string const& key, std::optional<double> value) {
        if (!(value > 0) || compiled.find(key) != nullptr) return;
        figure const& known = *std::ranges::find(known_figures, key, &figure::key);
        compiled.metrics.push_back({.key = key,
                                    .unit = std::string{known.unit},
                                    .higher_is_better = known.higher_is_better,
                                    .numbers = {*value}});
    };
    // A result that says how it found the cache has its cold time, or none.
    if (compiled.find("torch_cold_compile_time_s") == nullptr)
        add("compilation_latency_s", compile_time(compiled));
    if (eager == nullptr) return;
    auto const gain = [&](std::string const& key) {
        auto const before = shown_figure(*eager, key), after = shown_figure(compiled, key);
        return before && after > 0 ? std::optional{*before / *after} : std::nullopt;
    };
    add("speedup", gain(compiled.time_key));
    add("compression_ratio", gain("tensor_peak_bytes"));
    add("eager_tensor_peak_bytes", shown_figure(*eager, "tensor_peak_bytes"));
}

} // namespace
} // namespace pytorch

void export_pytorch(input const& from, output& out) {
    result_store const all{from};
    auto chosen = latest_of(all.outlines());
    std::erase_if(chosen, [](result const* outline) { return outline->ambiguous; });
    auto const case_name = [](result const& of) { return json_of(of.run) + case_of(of, "dynamo"); };
    std::map<std::string, result const*> eager;
    for (auto const* const outline : chosen) {
        if (outline->how == status::ok && variant_of(*outline, "dynamo") == "None")
            eager[case_name(*outline)] = outline;
    }
    for (auto const* const outline : chosen) {
        result measured = all.whole(outline);
        if (auto const backend = variant_of(measured, "dynamo");
            !backend.empty() && backend != "None") {
            auto const found = eager.find(case_name(measured));
            auto const baseline =
                found == eager.end() ? std::nullopt : std::optional{all.whole(found->second)};
            pytorch::add_gains(measured, baseline ? &*baseline : nullptr);
        }
        std::string benchmark = cell_text(value_in(measured.labels, pytorch::benchmark_label));
        if (benchmark.empty()) benchmark = measured.suite.empty() ? "runsheet" : measured.suite;
        pytorch::place const at{measured, benchmark == pytorch::inductor_benchmark};
        auto record = pytorch::record_start(measured, at, benchmark);
        record.emplace_back("metric", cell{});
        for (auto& figure : pytorch::metrics_of(measured, at)) {
            record.back().second = std::move(figure);
            out << json_of(pytorch::object_of(record)) << "\n";
        }
    }
    out.commit();
}

} // namespace runsheet::detail::analyzer
