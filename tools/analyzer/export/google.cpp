#include "export/google.hpp"

#include "loading/result_store.hpp"
#include "model/runs.hpp"

#include <runsheet/format/dates.hpp>

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

/// One sample, or with none the figure that a table would show.
std::optional<double> google_value(result const& of, metric const* key,
                                   std::optional<std::size_t> sample, bool is_clock = false) {
    if (key == nullptr) return std::nullopt;
    if (sample && (is_clock || key->is_untraced()) && !key->reported &&
        *sample < key->numbers.size())
        return key->numbers[*sample];
    return figure_of(of, *key);
}

/// What every row of Google Benchmark's begins with.
by_name<cell> row_start(result const& of, std::size_t family, std::size_t repetition,
                        std::size_t repetitions) {
    return {{"name", of.id},
            {"family_index", count_cell(family)},
            {"per_family_instance_index", count_cell(0)},
            {"run_name", of.id},
            {"run_type", "iteration"},
            {"repetitions", count_cell(repetitions)},
            {"repetition_index", count_cell(repetition)},
            {"threads", whole_cell(of.threads)}};
}

/// Adds its figures, or why it has none.
void add_outcome(by_name<cell>& row, result const& of, std::optional<std::size_t> sample) {
    auto const add = [&](by_name<cell> const& more) {
        row.insert(row.end(), more.begin(), more.end());
    };
    auto const time = google_value(of, of.find(of.time_key), sample, true);
    if (of.how != status::ok || !time) {
        if (is_failure(of.how)) {
            add({{"error_occurred", true}, {"error_message", of.error}});
        } else {
            add({{"skipped", true},
                 {"skip_message", of.how == status::ok ? "it has no time" : of.error}});
        }
        // Google Benchmark writes these too, and its compare.py needs them.
        return add({{"iterations", count_cell(0)},
                    {"real_time", 0.0},
                    {"cpu_time", 0.0},
                    {"time_unit", "ns"}});
    }

    auto const in_ns = [](std::optional<double> value) {
        return value ? real_cell(*value * 1e9) : cell{};
    };
    add({{"iterations", whole_cell(of.iterations.value_or(1))},
         {"real_time", in_ns(time)},
         {"cpu_time", in_ns(google_value(of, of.find(cpu_key), sample))},
         {"time_unit", "ns"}});
    std::set<std::string> used{"label", "skipped", "error_occurred", "aggregate_name"};
    for (auto const& [name, value] : row) used.insert(name);
    for (auto const& key : of.metrics) {
        if (!key.is_numeric() || key.combines_as == kind::counter || key.key == of.time_key ||
            key.key == cpu_key)
            continue;
        std::string name = key.key == "bytes_per_s"   ? "bytes_per_second"
                           : key.key == "items_per_s" ? "items_per_second"
                                                      : key.key;
        while (!used.insert(name).second) name.insert(0, "counter_");
        if (auto const value = real_cell(google_value(of, &key, sample)); !is_null(value))
            row.emplace_back(name, value);
    }
}

} // namespace

void export_google(input const& from, bool with_repetitions, output& out) {
    result_store const all{from};
    auto const chosen = latest_of(all.outlines());
    run_results const newest = runs_of(chosen).back();
    result const& first = *newest.results.front();
    by_name<cell> context;
    if (auto const began = newest.began)
        context.emplace_back("date", date_text(*began, "%Y-%m-%dT%H:%M:%S+00:00"));
    auto const build = cell_text(value_in(first.context, "build_type"));
    for (auto const& [name, value] :
         {std::pair{"host_name", value_in(first.context, "host")},
          {"executable", text_cell(first.suite)},
          {"num_cpus", value_in(first.context, "cpus")},
          {"library_build_type", text_cell(build == "optimized"   ? "release"
                                           : build == "sanitized" ? "debug"
                                                                  : build)}}) {
        if (!is_null(value)) context.emplace_back(name, value);
    }
    context.emplace_back("runsheet_run", first.run);
    context.emplace_back("json_schema_version", count_cell(1));

    out << "{\n  \"context\": " << json_of(context) << ",\n  \"benchmarks\": [";
    std::string_view separator = "\n    ";
    for (std::size_t family = 0; family < chosen.size(); ++family) {
        result const measured = all.whole(chosen[family]);
        metric const* const time = measured.find(measured.time_key);
        std::vector<std::optional<std::size_t>> samples;
        if (with_repetitions && measured.how == status::ok && time != nullptr) {
            for (std::size_t i = 0; i < time->numbers.size(); ++i) {
                if (std::isfinite(time->numbers[i])) samples.emplace_back(i);
            }
        }
        if (samples.empty()) samples.emplace_back();
        for (std::size_t i = 0; i < samples.size(); ++i) {
            auto row = row_start(measured, family, i, samples.size());
            add_outcome(row, measured, samples[i]);
            out << std::exchange(separator, ",\n    ") << json_of(row);
        }
    }
    (out << "\n  ]\n}\n").commit();
}

} // namespace runsheet::detail::analyzer
