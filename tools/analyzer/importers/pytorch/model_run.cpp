#include "importers/pytorch/model_run.hpp"

#include "importers/clashes.hpp"
#include "importers/dated_run.hpp"
#include "importers/guessed_keys.hpp"

#include <runsheet/format/sha256.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <set>
#include <utility>

namespace runsheet::detail::analyzer::pytorch {
namespace {

bool is_latency(std::string const& name) { return name == "abs_latency" || name == "speedup"; }

bool is_check(model_run const& of) {
    return !of.accuracy.empty() && std::ranges::none_of(of.readings, is_latency, &reading::name);
}

/// A run that failed has no batch size, so it pairs by the id without one.
void add_names(result& to, model_run const& from) {
    settings const& how = from.how;
    std::string const test = how.mode == "inference"  ? "eval"
                             : how.mode == "training" ? "train"
                                                      : how.mode;
    entries axes{{"accelerator", text_cell(how.device)},
                 {from.is_dynamo ? "dynamo" : "backend", text_cell(how.backend)},
                 {"test", text_cell(test)},
                 {"dtype", text_cell(how.dtype)},
                 {check_axis, is_check(from) ? cell{"accuracy"} : cell{}}};
    for (auto& axis : std::exchange(to.axes, {})) {
        while (!is_null(value_in(axes, axis.name))) axis.name.insert(0, "extra_");
        axes.push_back(std::move(axis));
    }
    std::erase_if(axes, [](entry const& axis) { return is_null(axis.value); });
    to.suite = how.suite;
    to.axes = std::move(axes);
    to.id = (to.suite.empty() ? "" : to.suite + '/') + to.benchmark;
    for (auto const& axis : to.axes) to.id += '/' + axis.name + '=' + cell_text(axis.value);
    if (from.batch_size > 0) {
        to.plain_id = to.id;
        to.axes.push_back({"batch_size", whole_cell(from.batch_size)});
        to.id += "/batch_size=" + cell_text(to.axes.back().value);
    }
    if (from.is_dynamo) to.labels.push_back({benchmark_label, std::string{inductor_benchmark}});
    char const* const part = how.device == "cpu" ? "cpu" : "gpu";
    if (!how.hardware.empty() && is_null(value_in(to.context, part))) {
        std::erase_if(to.context, [&](entry const& held) { return held.name == part; });
        to.context.push_back({part, how.hardware});
    }
}

/// The script writes 0 for the times of a model that failed.
void add_status(result& to, model_run const& from) {
    if (from.accuracy == "pass_due_to_skip" && is_check(from))
        return to.end_as(status::skipped, from.accuracy);
    if (!from.accuracy.empty() && !from.accuracy.starts_with("pass"))
        return to.end_as(from.accuracy == "timeout" ? status::timeout : status::error,
                         from.accuracy);
    for (auto const& read : from.readings) {
        if (from.is_dynamo && is_latency(read.name) && std::ranges::count(read.values, 0.0) != 0)
            return to.end_as(status::error, "it did not run: its " + read.name + " is 0");
    }
}

/// Null for a name that is not in the table.
figure const* figure_for(reading const& read, model_run const& from) {
    given const cache = is_check(from) ? given::nothing : from.cache;
    auto const found = std::ranges::find_if(known_figures, [&](figure const& one) {
        if (one.name != read.name) return false;
        if (read.ours) return one.key == read.ours->key;
        return from.is_dynamo && (one.needs == given::nothing || one.needs == cache ||
                                  (one.needs == given::gpu && from.how.device != "cpu"));
    });
    return found == known_figures.end() ? nullptr : &*found;
}

std::string why_no_number(reading const& read) {
    return read.text.empty() ? "the file has no number for it"
                             : "the file has " + json_of(read.text) + " for it";
}

void add_count(result& to, counter const& known, reading const& read) {
    metric& key = to.at(known.key());
    key.type = value_class::integer;
    key.combines_as = known.combines_as;
    key.traits = known.traits | schema_traits<DynamoCounters>;
    if (read.values.empty()) {
        key.why_missing = why_no_number(read);
    } else {
        key.first = whole_cell(read.values.front());
    }
}

metric& add_key(result& to, reading const& read, figure const* known) {
    if (read.ours) return to.at(read.ours->key) = *read.ours;
    metric& key = known != nullptr ? to.at(known->key) : add_guessed_key(to, read.name);
    key.from = origin::body;
    if (known == nullptr) return key;
    key = {.key = key.key,
           .unit = std::string{known->unit},
           .higher_is_better = known->higher_is_better,
           .traits = known->traits,
           .from = origin::body};
    if (key.unit == "bytes") {
        key.type = value_class::integer;
        key.combines_as = kind::peak;
    }
    return key;
}

void add_reading(result& to, reading const& read, model_run const& from) {
    auto const counted = std::ranges::find(known_counters, read.name, &counter::name);
    if (from.is_dynamo && !read.ours && counted != known_counters.end())
        return add_count(to, *counted, read);
    figure const* const known = figure_for(read, from);
    metric& key = add_key(to, read, known);
    // A check compiles too, but once and beside other work, and the dashboard leaves that time out.
    if (is_check(from) && !read.ours) key.traits = trait::none;
    bool const is_total = read.name == "abs_latency" || read.name == "eager_latency";
    double const scale = known == nullptr ? 1 : known->scale * (is_total ? from.iterations : 1);
    for (double const value : read.values) {
        if (from.is_dynamo && !read.ours && !(value > 0)) {
            key.why_missing = "the script gave no number above 0 for it";
            key.add({});
        } else {
            key.add(real_cell(known != nullptr && key.unit == "bytes" ? std::round(value / scale)
                                                                      : value / scale));
        }
    }
    if (!key.numbers.empty()) return;
    key.why_missing = why_no_number(read);
    key.add({});
}

result result_of(model_run const& from) {
    result made = from.known;
    bool const is_ours = !made.id.empty();
    if (!is_ours) {
        add_names(made, from);
        add_status(made, from);
    }
    if (auto const size = number_of(value_in(made.axes, "batch_size")))
        made.work.push_back({"items of a batch", {*size}});
    if (made.how == status::ok) {
        for (auto const& read : from.readings) add_reading(made, read, from);
    }
    // With no clock, its counts are enough for a verdict.
    if (!is_ours && is_check(from)) made.time_key.clear();
    sha256 content;
    content.add(json_of(made.id)).add(name_of(made.how)).add(json_of(made.timestamp));
    for (auto const& key : made.metrics)
        content.add(json_of(key.key)).add(json_of(key.numbers)).add(json_of(key.first));
    made.digest = content.short_hex();
    return made;
}

} // namespace

void deliver_file(std::vector<model_run> all, std::string const& path, receiver const& out) {
    // By the run that the file names, if any, and by how often the model has come before.
    std::vector<std::pair<std::size_t, std::vector<result>>> runs;
    std::map<std::pair<std::string, std::size_t>, std::size_t> places;
    std::map<std::string, std::size_t> repeats;
    std::set<std::string> timed;
    for (auto& one : all) {
        result made = result_of(std::exchange(one, {}));
        // Times never repeat to the last digit, so this is a copy, and no second draw.
        if (has_numbers(made, wall_key) && !timed.insert(made.run + made.digest).second) continue;
        std::size_t const repeat = repeats[json_of(made.run) + made.id]++;
        auto const [place, is_new] = places.emplace(std::pair{made.run, repeat}, runs.size());
        if (is_new) runs.push_back({repeat, {}});
        runs[place->second].second.push_back(std::move(made));
    }
    for (auto& [repeat, results] : runs) {
        std::string name = results.front().run;
        if (name.empty()) {
            // Runs that timed nothing may well be equal, so only their files tell them apart.
            sha256 content;
            if (timed.empty()) content.add(path);
            for (auto const& one : results) content.add(one.digest);
            name = run_name(results.front().timestamp, "pytorch", content.short_hex());
        }
        for (auto& one : results) one.run = repeat == 0 ? name : concat({name, "-", repeat + 1});
        deliver_run(std::move(results), out);
    }
}

} // namespace runsheet::detail::analyzer::pytorch
