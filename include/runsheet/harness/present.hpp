#pragma once
// Turns an experiment's samples into its outcome: JSON for the sheet and cells for the table.
#include <runsheet/format/json_object.hpp>
#include <runsheet/format/table.hpp>
#include <runsheet/harness/outcome.hpp>
#include <runsheet/harness/samples.hpp>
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
    for (auto const& each : set.keys) {
        column const& key = each.describes;
        keys.add(key.key,
                 json_object{}
                     .add("type", key.type)
                     .add("unit", key.unit.empty() ? std::nullopt : std::optional{key.unit})
                     .add("kind", key.combines_as)
                     .add("better", key.higher_is_better ? "higher" : "lower")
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
        .add("noise", median_noise(set.wall_times()))
        .members();
}

/// The median, per iteration for a counter, or the last value of what is not a number.
inline shown_value show(series const& of, std::uint64_t iterations) {
    column const& key = of.describes;
    bool const counts = key.combines_as == kind::counter;
    std::string_view heading =
        counts ? key.per_iteration_key.substr(std::string_view{"per_iter_"}.size()) : key.key;
    if (heading.ends_with('_' + std::string{key.unit})) heading.remove_suffix(key.unit.size() + 1);

    // A counter that is null in a sample did not happen there, which is no part of the others'
    // rate.
    auto const numbers = of.numbers();
    if (auto const middle = median(numbers)) {
        double const value = *middle / static_cast<double>(counts ? iterations : 1);
        bool const always_zero =
            std::ranges::all_of(numbers, [](double each) { return each == 0; });
        std::string const share =
            numbers.size() == of.values.size() ? "" : " in " + std::to_string(numbers.size());
        return {std::string{heading}, scaled(value, key.unit) + share,
                !of.incidental || !always_zero};
    }
    std::string_view last = of.values.back().json;
    if (last == "null") return {std::string{heading}, "-", false};
    if (last.starts_with('"')) last = last.substr(1, last.size() - 2);
    constexpr std::size_t longest = 40;
    return {std::string{heading},
            printable(last.substr(0, longest)) + (last.size() > longest ? "..." : ""),
            !of.incidental || last != "false"};
}

inline std::vector<shown_value> table_row(sample_set const& set) {
    std::vector<shown_value> row;
    for (auto const& each : set.keys) {
        // Stored per-iteration keys repeat their totals, and a tally does not fit in a cell.
        bool const repeats = std::ranges::any_of(set.keys, [&](series const& other) {
            return other.describes.per_iteration_key == each.describes.key;
        });
        if (each.values.empty() || repeats || each.describes.combines_as == kind::tally) continue;
        row.push_back(show(each, set.passes.at(each.taken_in).iterations));
    }
    auto const noise = median_noise(set.wall_times());
    auto const& counts = set.passes.at(pass::untraced);
    row.insert(row.begin() + 1,
               {"noise", noise ? "±" + with_decimals(*noise * 100, 1) + '%' : "-"});
    row.push_back(
        {"first_call",
         scaled(set.keys.front().first_call.value_or(reading{}).number.value_or(0), "s")});
    row.push_back(
        {"samples", std::to_string(counts.samples) + " × " + std::to_string(counts.iterations)});
    return row;
}

/// One sentence for each reason that keys have no value at all, except where the body chose so.
inline std::vector<std::string> unmeasured_keys(sample_set const& set) {
    std::map<std::string, std::vector<std::string_view>> by_reason;
    for (auto const& each : set.keys) {
        bool const all_null = std::ranges::all_of(
            each.values, [](reading const& value) { return value.json == "null"; });
        if (all_null && each.why_missing != unset_by_body)
            by_reason[each.why_missing].push_back(each.describes.key);
    }
    std::vector<std::string> sentences;
    for (auto const& [reason, names] : by_reason) {
        std::string const others =
            names.size() == 1 ? "" : " and " + std::to_string(names.size() - 1) + " more";
        sentences.push_back(std::string{names.front()} + others + ": " + reason);
    }
    return sentences;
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
