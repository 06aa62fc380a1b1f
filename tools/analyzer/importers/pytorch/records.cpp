#include "importers/pytorch/records.hpp"

#include "importers/pytorch/notes.hpp"
#include "input/json_parser.hpp"
#include "model/names.hpp"

#include <range/v3/algorithm/stable_sort.hpp>

#include <algorithm>
#include <concepts>

namespace runsheet::detail::analyzer::pytorch {
namespace {

/// A producer writes any JSON in an `extra_info`, and the database gives it back as text.
cell setting(json_node const& value) {
    std::string const text = cell_text(value.value());
    if (text.empty() || text == "null" || text == "None") return {};
    if (lower_case(text) == "true" || lower_case(text) == "false")
        return lower_case(text) == "true";
    return number_or_text(text);
}

std::string first_known(std::initializer_list<json_node> choices) {
    for (auto const& choice : choices) {
        if (!is_null(setting(choice))) return cell_text(choice.value());
    }
    return {};
}

json_node first_item(json_node const& list) {
    json_node first;
    list.each_item([&](json_node item) { first = first.exists() ? first : item; });
    return first;
}

/// Calls `read` with the JSON that a string holds.
void read_inner(json_node const& text, std::invocable<json_node> auto const& read) {
    json_parser parser;
    auto const parsed = parser.parse(text.view());
    if (!parsed)
        throw bad_record{"an extra_info has " + json_of(text.text()) + " in place of JSON"};
    read(*parsed);
}

/// What the uploader adds, or the database.
void read_origin(result& into, json_node const& record) {
    constexpr double first_in_milliseconds = 1e11;
    into.timestamp = positive_in(record["timestamp"]);
    if (into.timestamp > first_in_milliseconds) *into.timestamp /= 1000;
    if (positive_in(record["workflow_id"])) {
        auto const attempt = positive_in(record["run_attempt"]);
        into.run = "workflow-" + cell_text(record["workflow_id"].value()) +
                   (attempt > 1 ? '.' + cell_text(whole_cell(attempt)) : "");
    }
    auto const runner = first_item(record["runners"]);
    std::string const device = first_known({runner["name"]});
    bool const has_gpu = device == "cuda" || device == "rocm" || device == "xpu";
    into.context = {{"host", text_cell(first_known({runner["extra_info"]["hostname"]}))},
                    {"cpu", text_cell(first_known({runner["cpu_info"]}))},
                    {"cpus", whole_cell(positive_in(runner["cpu_count"]))},
                    {"gpu", text_cell(first_known(
                                {runner["gpu_info"], has_gpu ? runner["type"] : json_node{}}))},
                    {"commit", text_cell(first_known({record["head_sha"]}))}};
}

/// The script's `extra_info` is all its flags. Its dashboard goes by the name of the CSV.
void read_dynamo_settings(model_run& into, json_node const& record, std::string const& path) {
    auto const flags = record["benchmark"]["extra_info"];
    std::string const output = first_known({flags["output"]});
    settings const named = settings_in(output.empty() ? path : output);
    settings& how = into.how;
    how.suite = first_known({first_item(record["model"]["origins"])});
    if (how.backend.empty() && setting(flags["inductor"]) == cell{true}) how.backend = "inductor";
    if (named.is_of_dashboard) how.backend = named.backend;
    for (auto const part : {&settings::suite, &settings::backend, &settings::mode, &settings::dtype,
                            &settings::device, &settings::hardware}) {
        if ((how.*part).empty()) how.*part = named.*part;
    }
    into.batch_size = number_of(setting(flags["batch_size"]));
    into.iterations = std::max(number_of(setting(flags["iterations_per_run"])).value_or(1), 1.0);
    into.cache = setting(flags["warm_start_latency"]) == cell{true}   ? given::warm_cache
                 : setting(flags["cold_start_latency"]) == cell{true} ? given::cold_cache
                                                                      : given::nothing;
    into.known.axes.push_back({"tag", setting(flags["tag"])});
    if (named.is_of_dashboard) return;
    for (char const* const name : {"quantization", "inductor_compile_mode", "dynamic_shapes",
                                   "dynamic_batch_only", "freezing", "disable_cudagraphs"}) {
        if (setting(flags[name]) != cell{false})
            into.known.axes.push_back({name, setting(flags[name])});
    }
}

/// Nothing says which of another producer's settings change the work, so all are axes.
void read_other_settings(model_run& into, json_node const& record) {
    into.is_dynamo = false;
    into.how.suite = record["benchmark"]["name"].text_or_empty();
    entries& axes = into.known.axes;
    for (char const* const part : {"benchmark", "model", "metric"}) {
        record[part]["extra_info"].each_member([&](std::string_view name, json_node value) {
            if (name != "device" && name != "benchmark_values" && name != "unit")
                axes.push_back({std::string{name}, setting(value)});
        });
    }
    record["inputs"].each_member([&](std::string_view name, json_node input) {
        axes.push_back({std::string{name}, input.value()});
    });
    ranges::stable_sort(axes, {}, &entry::name);
}

model_run run_of(json_node const& record, std::string const& path) {
    auto const benchmark = record["benchmark"], model = record["model"];
    model_run made{.how = {.backend = first_known({model["backend"]}),
                           .mode = first_known({benchmark["mode"]}),
                           .dtype = first_known({benchmark["dtype"]}),
                           .device = first_known({benchmark["extra_info"]["device"],
                                                  first_item(record["runners"])["name"]})}};
    made.known.benchmark = first_known({model["name"], benchmark["name"]});
    if (made.known.benchmark.empty()) throw bad_record{"the model has no name"};
    read_origin(made.known, record);
    if (auto const note = model["extra_info"][note_name]; note.exists()) {
        read_inner(note, [&](json_node parsed) { read_note(made.known, parsed); });
    } else if (benchmark["name"].text_or_empty() == inductor_benchmark) {
        read_dynamo_settings(made, record, path);
    } else {
        read_other_settings(made, record);
    }
    return made;
}

/// A text is in `extra_info`, as a list that the database has made a string of.
std::string text_of_metric(json_node const& metric) {
    auto const list = metric["extra_info"]["benchmark_values"];
    std::string text;
    auto const read = [&](json_node items) { text = cell_text(first_item(items).value()); };
    list.is_text() ? read_inner(list, read) : read(list);
    return text;
}

} // namespace

bool record_importer::add(json_node const& record) {
    auto const figure = record["metric"];
    if (!figure["name"].exists() || !record["benchmark"].is_object()) return false;
    model_run made = run_of(record, path_);
    reading read{figure["name"].text()};
    figure["benchmark_values"].each_item([&](json_node item) {
        if (auto const value = item.number()) read.values.push_back(*value);
    });
    if (auto const note = figure["extra_info"][note_name]; note.exists())
        read_inner(note, [&](json_node parsed) { read_note(read.ours.emplace(), parsed); });
    bool const is_text = figure["extra_info"]["benchmark_values"].exists() && read.values.empty();
    if (is_text && (!made.is_dynamo || read.name != "accuracy") && made.known.id.empty())
        return true;
    std::string const accuracy = is_text ? text_of_metric(figure) : "";

    std::string identity = record["benchmark"].digest() + record["model"].digest() +
                           json_of(values_of(made.known.axes)) + made.known.run;
    for (char const* const part : {"timestamp", "job_id", "head_sha", "runners"})
        identity += record[part].digest();
    auto const [place, is_new] = latest_.emplace(std::move(identity), runs_.size());
    auto const has_it = [&](model_run const& run) {
        return is_text ? !run.accuracy.empty()
                       : std::ranges::count(run.readings, read.name, &reading::name) != 0;
    };
    // The script gives each figure once in a process. Another producer may give each sample so.
    if (is_new || (made.is_dynamo && has_it(runs_[place->second]))) {
        place->second = runs_.size();
        runs_.push_back(std::move(made));
    }
    model_run& run = runs_[place->second];
    if (is_text) {
        run.accuracy = accuracy;
    } else if (auto const held = std::ranges::find(run.readings, read.name, &reading::name);
               held != run.readings.end()) {
        held->values.insert(held->values.end(), read.values.begin(), read.values.end());
    } else {
        if (run.readings.size() > most_keys) throw refused_input{"a model is past 5,000 figures"};
        run.readings.push_back(std::move(read));
    }
    return true;
}

} // namespace runsheet::detail::analyzer::pytorch
