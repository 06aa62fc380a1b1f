#include "importers/xla.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

/// XLA's CPU time is the sum over operators, which is not what our keys of that name mean.
std::string key_from_xla(std::string_view name) {
    if (name == "total_cpu_time_s") return "total_op_cpu_time_s";
    if (name == "per_iter_cpu_time_s") return "per_iter_op_cpu_time_s";
    return std::string{name} + (name.ends_with("_time") ? "_s" : "");
}

/// The first repeat holds the compile, so it is the first call and not a sample.
void add_repeat(metric& key, std::size_t repeat, cell value) {
    if (!is_null(value) && !number_of(value)) key.type = value_class::text;
    if (repeat == 0) {
        key.first = std::move(value);
        return;
    }
    while (key.numbers.size() + 1 < repeat) key.add({});
    key.add(std::move(value));
}

void read_dynamo_counters(result& into, json_node const& repeats) {
    std::size_t repeat = 0;
    repeats.each_item([&](json_node counters) {
        counters.each_member([&](std::string_view name, json_node count) {
            metric& key = into.at("dynamo_" + std::string{name});
            if (into.metrics.size() > most_keys)
                throw refused_input{"dynamo_counters is past the limit of 5,000 keys"};
            if (key.is_numeric()) key.type = value_class::integer;
            key.combines_as = name == "unique_graph_breaks" ? kind::gauge : kind::counter;
            key.traits = trait::repeats_exactly;
            key.iterations = into.iterations;
            add_repeat(key, repeat, count.value());
        });
        ++repeat;
    });
}

void read_xla_metric(result& into, std::string_view name, json_node const& repeats) {
    if (name == "dynamo_counters") return read_dynamo_counters(into, repeats);
    metric& key = into.at(key_from_xla(name));
    key.imported_as = name;
    key.iterations = into.iterations;
    bool const is_time = key.key.ends_with("_time_s");
    if (is_time) key.unit = "s";
    if (key.key.starts_with("total_")) key.combines_as = kind::counter;
    if (repeats.is_null()) key.why_missing = "the record has null for it";
    std::size_t repeat = 0;
    repeats.each_item([&](json_node item) {
        add_repeat(key, repeat++, is_time ? real_cell(item.number()) : item.value());
    });
    if (repeat == 1) key.why_missing = "its only repeat holds the compile, and is the first call";
}

void read_xla_axes(result& into, json_node const& experiment) {
    constexpr std::array order{"accelerator", "xla", "xla_flags", "dynamo", "test", "batch_size"};
    into.axes = experiment.members();
    std::erase_if(into.axes, [](entry const& cell) {
        return cell.name == "accelerator_model" || cell.name == "experiment_name" ||
               cell.name == "outputs_file";
    });
    std::ranges::sort(into.axes, {}, [&](entry const& item) {
        return std::pair{std::ranges::find(order, item.name), item.name};
    });
    // Leaving out what is off lets records of older runners, with fewer settings, pair with new.
    for (auto const& axis : into.axes) {
        if (axis.name == "dynamo" || (!is_null(axis.value) && axis.value != cell{false}))
            into.id += '/' + axis.name + '=' + axis_text(axis.value);
    }
}

} // namespace

bool import_xla(json_node const& record, receiver const& out) {
    auto const experiment = record["experiment"];
    if (!record["model"]["model_name"].exists() || !experiment.is_object()) return false;
    auto const timestamp = record["timestamp"].number();
    result imported{.from = tool::xla,
                    .run = timestamp ? "xla-" + cell_text(whole_cell(timestamp)) : "xla",
                    .suite = record["model"]["suite_name"].text_or_empty(),
                    .benchmark = record["model"]["model_name"].text(),
                    .timestamp = timestamp,
                    .iterations = positive_in(record["iterations_per_run"]),
                    .digest = record.digest()};
    imported.first_iterations = imported.iterations.value_or(1);
    imported.id = imported.suite + '/' + imported.benchmark;
    read_xla_axes(imported, experiment);
    imported.context = {{experiment["accelerator"].value() == cell{"cpu"} ? "cpu" : "gpu",
                         experiment["accelerator_model"].value()}};
    for (char const* const name : {"repeat", "verification_code"}) {
        if (!record[name].is_null()) imported.labels.push_back({name, record[name].value()});
    }

    if (auto const error = record["metrics"]["error"]; error.exists()) {
        imported.error = cell_text(error.value());
        imported.how = imported.error == "SKIP" ? status::skipped : status::error;
    } else {
        record["metrics"].each_member([&](std::string_view name, json_node repeats) {
            read_xla_metric(imported, name, repeats);
        });
        if (record["verification_code"].value() == cell{"FAIL"}) {
            imported.how = status::error;
            imported.error = "its outputs failed verification";
        }
    }
    out.on_result(std::move(imported));
    return true;
}

} // namespace runsheet::detail::analyzer
