#pragma once
// What the table shows of one experiment.
#include <runsheet/format/dates.hpp>
#include <runsheet/metrics/cuda_profile.hpp>
#include <runsheet/metrics/gpu_conditions.hpp>
#include <runsheet/results/noise.hpp>
#include <runsheet/results/outcome.hpp>
#include <runsheet/results/sample_set.hpp>
#include <runsheet/terminal/printable.hpp>
#include <runsheet/terminal/scaled.hpp>

#include <algorithm>
#include <map>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail {

inline std::string heading_of(column const& key) {
    std::string_view heading = key.combines_as == kind::counter ? counted_thing(key.key) : key.key;
    if (heading.ends_with('_' + std::string{key.unit})) heading.remove_suffix(key.unit.size() + 1);
    return std::string{heading};
}

/// Per iteration for a counter, and by its mean if its median would hide a rare count.
inline std::string figure_text(series const& of, std::vector<double> const& numbers,
                               double iterations) {
    column const& key = of.describes;
    auto const figure = of.figure();
    if (!figure) return "-";
    double const middle = *figure;
    if (key.percentile != 0 || key.combines_as == kind::peak) return scaled(middle, key.unit);

    double const sum = std::accumulate(numbers.begin(), numbers.end(), 0.0);
    std::string const share =
        numbers.size() == of.values.size() ? "" : " in " + std::to_string(numbers.size());
    if (key.combines_as != kind::counter) return scaled(middle, key.unit) + share;
    bool const rare = middle == 0 && sum != 0;
    double const total = rare ? sum / static_cast<double>(numbers.size()) : middle;
    return (rare ? "mean " : "") + scaled(total / iterations, key.unit) + share;
}

inline shown_value show(series const& of, double iterations) {
    bool const detail = of.from == origin::probe_detail;
    if (auto const numbers = of.numbers(); !numbers.empty()) {
        bool const always_zero =
            std::ranges::all_of(numbers, [](double value) { return value == 0; });
        return {heading_of(of.describes), figure_text(of, numbers, iterations),
                !detail || !always_zero};
    }
    // A probe's flag, such as cuda_incomplete, matters if any sample raised it.
    bool const is_sign = detail || has(of.describes.traits, trait::marks_disturbed);
    stored_value const& shown =
        is_sign && std::ranges::any_of(of.values, is_true) ? to_stored(true) : of.values.back();
    if (is_null(shown)) return {heading_of(of.describes), "-", false};
    std::string const last = of.describes.type == value_class::time
                                 ? date_text(number_of(shown).value_or(0))
                                 : shown.text;
    constexpr std::size_t longest = 48;
    return {heading_of(of.describes),
            printable(last.substr(0, longest)) + (last.size() > longest ? "..." : ""),
            !detail || of.describes.type != value_class::boolean || is_true(shown)};
}

/// A probe's counter that only the first call raised, as a compiler's do, is shown for that call.
inline void add_cells(std::vector<shown_value>& row, series const& of, double iterations) {
    row.push_back(show(of, iterations));
    if (of.from < origin::probe || of.describes.combines_as != kind::counter || !of.first_call)
        return;
    auto const first = of.first_number();
    bool const only_first =
        first.value_or(0) != 0 &&
        std::ranges::all_of(of.numbers(), [](double value) { return value == 0; });
    if (only_first) row.back().worth_a_column = false;
    row.push_back({"first_" + row.back().heading, first ? scaled(*first, of.describes.unit) : "-",
                   only_first});
}

/// A counter of a pass that lost data.
inline bool is_lower_bound(series const& key, sample_set const& set) {
    if (key.from == origin::harness || key.describes.combines_as != kind::counter ||
        has(key.describes.traits, trait::marks_incomplete) || key.numbers().empty())
        return false;
    for (std::size_t sample = 0; sample < key.values.size(); ++sample) {
        if (set.mark_on(key.taken_in, sample, trait::marks_incomplete) != nullptr) return true;
    }
    return false;
}

inline constexpr char const* l2_heading = "l2_cache";

/// Whether each call found the GPU's L2 cache flushed. Empty where there is no GPU time.
inline std::string state_of_l2(sample_set const& set) {
    series const* const time = set.find(busy_gpu_key);
    if (time == nullptr || !(time->figure() > 0)) return {};
    series const* const flushed = set.find(keys<ColdL2>.front());
    if (flushed == nullptr || !flushed->figure()) return "warm";
    return set.iterations_of(*time) == 1 ? "cold" : "cold, then warm";
}

/// The time comes first, by the experiment's clock, and a device's time follows it.
inline std::vector<shown_value> table_row(sample_set const& set) {
    auto const times = set.times();
    auto const middle = median(times);
    double const mean =
        std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size());
    auto const noise = noise_between(set.times_by_round());
    std::vector<shown_value> row{
        {heading_of(set.clock().describes), middle ? scaled(*middle, "s") : "-"},
        {"noise", noise ? "±" + with_decimals(*noise * 100, 1) + '%' : "-"},
        {"mean_time", middle ? scaled(mean, "s") : "-", mean > 1.2 * middle.value_or(mean)}};
    auto const leads = [&](series const& key) {
        return &key != &set.clock() && has(key.describes.traits, trait::device_time) &&
               key.figure() > 0;
    };
    auto const add = [&](series const& key) {
        std::size_t const first = row.size();
        add_cells(row, key, set.iterations_of(key));
        if (is_lower_bound(key, set)) row[first].text.insert(0, "≥");
    };
    for (auto const& key : set.keys) {
        if (leads(key)) add(key);
    }
    if (auto const state = state_of_l2(set); !state.empty()) row.push_back({l2_heading, state});
    for (auto const& key : set.keys) {
        // Stored per-iteration keys repeat their totals, and a tally does not fit in a cell.
        bool const repeats = &key == &set.clock() || leads(key) ||
                             std::ranges::any_of(set.keys, [&](series const& other) {
                                 return other.describes.per_iteration_key == key.describes.key;
                             });
        if (key.values.empty() || repeats || key.describes.combines_as == kind::tally) continue;
        add(key);
        if (&key == set.keys.data()) row.back().heading = "wall_time";
    }
    for (auto const& [name, value] : set.labels) row.push_back({printable(name), printable(value)});
    auto const& counts = set.passes.at(set.clock().taken_in);
    row.push_back({"first_call", scaled(set.keys.front().first_number().value_or(0), "s")});
    row.push_back({"rounds", std::to_string(set.rounds.size())});
    row.push_back(
        {"samples", std::to_string(counts.samples) + " × " + std::to_string(counts.iterations)});
    return row;
}

/// One sentence for each reason that keys have no value at all, unless they just did not happen.
inline std::vector<std::string> unmeasured_keys(sample_set const& set) {
    std::map<std::string, std::vector<std::string_view>> by_reason;
    for (auto const& key : set.keys) {
        bool const all_null = std::ranges::all_of(
            key.values, [](stored_value const& value) { return is_null(value); });
        if (!all_null || key.why_missing == unset_by_body || key.why_missing == never_recorded)
            continue;
        by_reason[key.why_missing].push_back(key.describes.key);
    }
    std::vector<std::string> sentences;
    for (auto const& [reason, names] : by_reason) {
        std::string& sentence = sentences.emplace_back(names.front());
        if (names.size() > 1) sentence += " and " + std::to_string(names.size() - 1) + " more";
        sentence.append(": ").append(reason);
    }
    return sentences;
}

} // namespace runsheet::detail
