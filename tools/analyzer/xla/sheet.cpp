#include "xla/sheet.hpp"

#include "model/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>

namespace runsheet::detail::analyzer {
namespace {

/// Empty for a key that XLA's sheet would not have.
std::string xla_name(result const& of, metric const& key) {
    if (of.from == tool::xla || !key.is_numeric()) return key.imported_as;
    if (key.key == "total_time_s") return "total_time";
    return key.key == wall_key ? "per_iter_time" : key.key;
}

void add_xla_statistics(entries& row, result const& of) {
    bool const uses_xla = !is_null(xla_setting(of, "xla"));
    for (auto const& key : of.metrics) {
        std::string const name = xla_name(of, key);
        auto const repeats = xla_repeats(of, key);
        if (name.empty() || repeats.empty()) continue;
        auto const add = [&](char const* prefix, std::optional<double> value) {
            bool const meaningless = name == "trace_per_iter_time" && !uses_xla;
            row.push_back(
                {prefix + name, meaningless ? cell{-1.0} : real_cell(value), {}, notation::exact});
        };
        figures const all = summarise(repeats);
        add("min_", all.min);
        add("median_", all.median);
        add("max_", all.max);
        if (auto const rest = std::span{repeats}.subspan(1); !rest.empty()) {
            add("mean_", mean_of(rest));
            add("std_",
                std::sqrt(squares_of(rest, mean_of(rest)) / static_cast<double>(rest.size())));
        }
    }
    auto const slowest = number_of(value_in(row, "max_total_time"));
    auto const usual = number_of(value_in(row, "median_total_time"));
    if (!slowest || !usual) return;
    for (char const* const setting : {"dynamo", "xla"}) {
        row.push_back(
            {setting + std::string{"_compile_time"},
             is_null(xla_setting(of, setting)) ? cell{-1.0} : real_cell(*slowest - *usual),
             {},
             notation::exact});
    }
}

entries xla_row(result const& of) {
    cell const gpu = value_in(of.context, "gpu");
    entries row{{"timestamp", real_cell(of.timestamp), {}, notation::exact},
                {"suite_name", text_cell(of.suite)},
                {"model_name", of.benchmark},
                {"accelerator_model", is_null(gpu) ? value_in(of.context, "cpu") : gpu}};
    for (char const* const name :
         {"accelerator", "xla", "xla_flags", "dynamo", "torch_xla2", "test", "batch_size"})
        row.push_back({name, xla_setting(of, name), {}, notation::exact});
    bool const own = of.from != tool::xla;
    metric const* const time = of.find(wall_key);
    row.push_back({"repeat", own && time != nullptr ? count_cell(xla_repeats(of, *time).size())
                                                    : value_in(of.labels, "repeat")});
    row.push_back({"iterations_per_run", whole_cell(own ? 1 : of.iterations)});
    row.push_back({"error_message", text_cell(of.error)});
    row.push_back({"outputs_file", {}});
    if (of.how == status::ok) add_xla_statistics(row, of);
    return row;
}

} // namespace

std::vector<double> xla_repeats(result const& of, metric const& key) {
    metric const* source = &key;
    if (of.from != tool::xla && key.combines_as == kind::counter)
        source = of.find(per_iteration_name(key.key));
    if (source == nullptr) return {};
    std::vector<double> repeats = source->known();
    if (auto const first = number_of(source->first)) repeats.insert(repeats.begin(), *first);
    return repeats;
}

cell xla_setting(result const& of, char const* name) {
    cell const value = value_in(of.axes, name);
    return axis_text(value) == "None" ? cell{} : value;
}

answer make_xla_sheet(input const& from, sheet_options const& options) {
    std::vector<std::string> order{"timestamp",
                                   "suite_name",
                                   "model_name",
                                   "accelerator",
                                   "accelerator_model",
                                   "xla",
                                   "xla_flags",
                                   "dynamo",
                                   "torch_xla2",
                                   "test",
                                   "batch_size",
                                   "repeat",
                                   "iterations_per_run",
                                   "error_message",
                                   "median_total_time",
                                   "median_per_iter_time",
                                   "xla_median_trace_per_iter_time",
                                   "xla_compile_time",
                                   "dynamo_compile_time",
                                   "outputs_file"};
    answer reply;
    table& rows = reply.tables.emplace_back(order);
    each_chosen(from, options.latest,
                {[&](result const& measured) { rows.add(xla_row(measured)); },
                 [&](std::size_t place) { rows.remove_row(place); }});
    auto columns = rows.columns();
    std::ranges::sort(columns, {}, &table_heading::slot);
    rows.show_only(columns);
    if (!options.columns.empty()) choose_columns(rows, options.columns);
    return reply;
}

} // namespace runsheet::detail::analyzer
