#pragma once
// Turns an experiment's samples into its outcome: JSON for the sheet and cells for the table.
#include <runsheet/format/json_object.hpp>
#include <runsheet/harness/outcome.hpp>
#include <runsheet/harness/samples.hpp>
#include <runsheet/harness/table_row.hpp>
#include <runsheet/measure/sampling.hpp>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail {

inline std::string numbers_json(sample_set const& set) {
    json_object metrics;
    json_object first_call;
    json_object missing;
    for (auto const& each : set.keys) {
        auto const key = each.describes.key;
        if (!each.values.empty()) {
            metrics.add_json(
                key, json_array(each.values, [](reading const& value) { return value.json; }));
        }
        if (each.first_call) first_call.add_json(key, each.first_call->json);
        if (!each.why_missing.empty()) missing.add(key, each.why_missing);
    }
    auto const untraced = set.passes.find(pass::untraced);
    return json_object{}
        .add("iterations", untraced == set.passes.end()
                               ? std::nullopt
                               : std::optional{untraced->second.iterations})
        .add("metrics", metrics)
        .add("first_call", first_call)
        .add("missing", missing)
        .members();
}

inline std::string description_json(sample_set const& set) {
    json_object keys;
    json_object pooled;
    for (auto const& each : set.keys) {
        column const& key = each.describes;
        bool const ranks = key.type == value_class::integer || key.type == value_class::real;
        if (key.percentile != 0) pooled.add(key.key, each.pooled());
        keys.add(key.key,
                 json_object{}
                     .add("type", key.type)
                     .add("unit", key.unit.empty() ? std::nullopt : std::optional{key.unit})
                     .add("kind", key.combines_as)
                     .add("better", ranks ? std::optional{key.higher_is_better ? "higher" : "lower"}
                                          : std::nullopt)
                     .add("pass", each.taken_in));
    }
    json_object passes;
    for (auto const& [which, counts] : set.passes) {
        passes.add(boost::describe::enum_to_string(which, ""),
                   json_object{}
                       .add("iterations", counts.iterations)
                       .add("samples", counts.samples)
                       .add("after_cupti", counts.after_cupti));
    }
    return json_object{}
        .add("keys", keys)
        .add("passes", passes)
        .add("pooled", pooled)
        .add("noise", median_noise(set.wall_times()))
        .members();
}

/// A failed experiment keeps what it had measured, in the sheet but not in the table.
inline void present(sample_set const& set, outcome& into) {
    into.numbers = numbers_json(set);
    into.description = description_json(set);
    into.warnings = set.remarks.warnings;
    if (into.how != status::ok) return;
    into.shown = table_row(set);
    into.not_measured = unmeasured_keys(set);
}

} // namespace runsheet::detail
