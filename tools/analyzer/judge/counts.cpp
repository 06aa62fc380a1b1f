#include "judge/counts.hpp"

#include "judge/judge.hpp"
#include "judge/keys.hpp"

#include <range/v3/view/reverse.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

bool is_constant(std::vector<double> const& values) {
    return !values.empty() && std::ranges::min(values) == std::ranges::max(values);
}

/// One count's values in all of a side's processes.
struct observed_count {
    std::vector<double> per_iteration;
    std::vector<double> first;
    double iterations = std::numeric_limits<double>::infinity(); ///< The fewest in a sample.
    bool usable = true;

    observed_count(result_list const& side, std::string const& name) {
        for (auto const* const measured : side) {
            metric const* const key = measured->find(name);
            usable = usable && key != nullptr && key->iterations &&
                     incomplete_mark(*measured, *key) == nullptr;
            if (!usable) return;
            iterations = std::min(iterations, key->iterations.value_or(1));
            for (double const total : key->known())
                per_iteration.push_back(total / key->iterations.value_or(1));
            if (auto const value = number_of(key->first)) first.push_back(*value);
        }
    }
};

/// Empty unless both sides are constant, or one is and the other lies wholly beyond it.
std::optional<finding> compare_exactly(std::vector<double> const& before,
                                       std::vector<double> const& after, finding row) {
    if (before.empty() || after.empty()) return std::nullopt;
    bool const rose = std::ranges::min(after) > std::ranges::max(before);
    bool const moved = rose || std::ranges::max(after) < std::ranges::min(before);
    if (moved ? !is_constant(before) && !is_constant(after)
              : !is_constant(before) || !is_constant(after))
        return std::nullopt;
    row.old_value = summarise(before).median;
    row.new_value = summarise(after).median;
    row.note = "an exact count";
    row.outcome = moved ? verdict_of_move(row, rose) : verdict::unchanged;
    return row;
}

finding compare_varying(result_list const& before, result_list const& after, metric const& key,
                        finding row) {
    row.outcome = verdict::unsure;
    row.follows_cpu_speed = key.is_untraced();
    auto [older, newer] = levels_over(before, after, key.key);
    for (level* const side : {&older, &newer}) {
        *side = by_means(std::move(*side));
        // What comes every so many calls is counted once more or less, by where a process stops.
        if (older.calls > 1 || newer.calls > 1)
            row.resolution += static_cast<double>(side->middles.size()) / side->calls;
    }
    if (!older.middles.empty() && !newer.middles.empty()) row.measured = evidence_of(older, newer);
    return row;
}

/// The n-th samples of two processes did the same work, so their ratios are what the change did,
/// and what else scatters them is noise.
finding compare_closely(std::vector<double> before, std::vector<double> after, finding row,
                        double least) {
    before.resize(std::min(before.size(), after.size()));
    after.resize(before.size());
    row.repeats_closely = least > 0;
    row.old_value = mean_of(before);
    row.new_value = mean_of(after);
    std::ranges::transform(before, after, after.begin(), [](double one, double other) {
        return (other - one) / std::max(one, 1.0);
    });
    bool const was_steady = std::ranges::max(before) <= std::ranges::min(before) * (1 + least);
    auto const [lowest, highest] = std::ranges::minmax(after);
    double const nearest = std::clamp(0.0, lowest, highest);
    if (std::max(-lowest, highest) <= least) {
        row.outcome = verdict::unchanged;
    } else if (std::abs(nearest) > std::max(least, was_steady ? 0 : highest - lowest)) {
        row.outcome = verdict_of_move(row, nearest > 0);
    } else {
        row.outcome = verdict::unsure;
        row.note = "its samples moved by " + rough_percent(lowest) + " to " +
                   rough_percent(highest) + ", so two processes do not do the same work";
    }
    return row;
}

/// Samples pair by position within two runs. The side with fewer runs gives them again, so that no
/// run is left out.
std::pair<std::vector<double>, std::vector<double>>
paired_samples(result_list const& before, result_list const& after, std::string const& name) {
    std::vector<double> older, newer;
    for (std::size_t run = 0; run < std::max(before.size(), after.size()); ++run) {
        auto const one = observed_count{{before[run % before.size()]}, name}.per_iteration;
        auto const other = observed_count{{after[run % after.size()]}, name}.per_iteration;
        for (std::size_t i = 0; i < std::min(one.size(), other.size()); ++i) {
            older.push_back(one[i]);
            newer.push_back(other[i]);
        }
    }
    return {older, newer};
}

/// Whether a counting pass's calls differ by less than its shorter samples could show. Each of
/// those calls may have any number of bytes.
bool has_rare_calls(result const& before, result const& after, std::string const& pass) {
    return std::ranges::any_of(before.metrics, [&](metric const& calls) {
        if (calls.pass != pass || !calls.is_counted_apart() || !calls.is_count() ||
            !calls.unit.empty())
            return false;
        observed_count const older{{&before}, calls.key}, newer{{&after}, calls.key};
        if (older.iterations == newer.iterations || older.per_iteration.empty() ||
            newer.per_iteration.empty())
            return false;
        double const apart = std::abs(mean_of(older.per_iteration) - mean_of(newer.per_iteration));
        return apart > 1e-9 && apart * std::min(older.iterations, newer.iterations) < 1;
    });
}

/// Empty if both sides have a figure of this counting pass. A gate must not pass for lack of
/// Valgrind, or of a flag.
std::optional<finding> lack_of_count(result const& before, result const& after, metric const& key,
                                     finding row) {
    metric const* const newer = after.find(key.key);
    if (newer == nullptr || newer->known().empty()) {
        row.old_value = level_of(before, key.key).value();
        if (row.old_value) row.outcome = verdict::newly_failing;
        row.note = "not counted in the new result: " +
                   (newer != nullptr ? newer->why_missing : "it ran without that flag");
    } else if (key.known().empty()) {
        row.note = "not counted in the old result: " + key.why_missing;
    }
    return row.note.empty() ? std::nullopt : std::optional{row};
}

/// A count's finding before its numbers are in. `name` is that of `key` per iteration, or of its
/// first call.
finding blank_finding(std::string const& id, std::string const& name, metric const& key,
                      result const& after, gate_options const& options) {
    finding row = finding_for(id, name, &key, after.find(key.key), options.directions);
    row.is_count = true;
    row.is_counted_apart = key.is_counted_apart();
    return row;
}

/// Empty where the first calls say nothing sure.
std::optional<finding> compare_first_call(std::string const& id, result_list const& old_runs,
                                          result_list const& new_runs, std::string const& counted,
                                          std::string const& name, gate_options const& options) {
    auto const [before, after] = runs_for(name, old_runs, new_runs);
    metric const* const key = before.back()->find(counted);
    if (key == nullptr) return std::nullopt;
    finding row = blank_finding(id, name, *key, *after.back(), options);
    auto const older = observed_count{before, counted}.first;
    auto const newer = observed_count{after, counted}.first;
    if (auto exact = compare_exactly(older, newer, row)) return exact;
    if (!is_constant(older) || newer.empty()) return std::nullopt;
    row.outcome = verdict::unsure;
    row.old_value = older.front();
    row.note = "a steady count now varies";
    return row;
}

/// A finding for the count per iteration, and one for the first call unless it says the same.
std::vector<finding> compare_count(std::string const& id, result_list const& old_runs,
                                   result_list const& new_runs, metric const& latest,
                                   gate_options const& options) {
    auto const [before, after] = runs_for(latest.key, old_runs, new_runs);
    metric const* const of_whole_run = before.back()->find(latest.key);
    metric const& key = of_whole_run != nullptr ? *of_whole_run : latest;
    finding row = blank_finding(id, per_iteration_name(key.key), key, *after.back(), options);
    if (auto const lack = key.is_counted_apart()
                              ? lack_of_count(*before.back(), *after.back(), key, row)
                              : std::nullopt)
        return {*lack};
    if (has(key.traits, trait::first_call_varies) && is_one_call(*before.back())) return {};
    observed_count const older{before, key.key};
    observed_count const newer{after, key.key};
    bool const repeats = has(key.traits, trait::repeats_exactly);
    // A fraction, such as one flush in 700 iterations, follows the iteration count.
    auto const is_steady = [&](observed_count const& side) {
        return is_constant(side.per_iteration) && (repeats || side.per_iteration.size() > 1) &&
               side.per_iteration.front() == std::floor(side.per_iteration.front());
    };
    if (!older.usable || !newer.usable || newer.per_iteration.empty()) {
        observed_count const& counted = older.usable ? older : newer;
        bool const counts_something =
            std::ranges::any_of(counted.per_iteration, [](double value) { return value != 0; });
        if (!counted.usable || !counts_something || !(older.usable || is_steady(counted)))
            return {};
        (older.usable ? row.old_value : row.new_value) = summarise(counted.per_iteration).mean;
        if (older.usable && !options.keys.empty()) row.outcome = verdict::newly_failing;
        row.note =
            std::string{"not counted in full in the "} + (older.usable ? "new" : "old") + " result";
        return {row};
    }
    if (after.back()->find(key.key)->unit != key.unit) {
        row.note = "the units differ";
        return {row};
    }
    if (has(key.traits, trait::repeats_closely)) {
        if (auto const [one, other] = paired_samples(before, after, key.key); !one.empty())
            return {compare_closely(one, other, row, options.min_count_change)};
    }
    if (key.unit == "bytes" && has_rare_calls(*before.back(), *after.back(), key.pass)) {
        row.outcome = verdict::unsure;
        row.note = "one side's samples are too short to show a rare allocation";
        return {row};
    }
    // A counting pass makes the same calls each time, so even a count that varies repeats.
    if (key.is_counted_apart() && older.iterations == newer.iterations && !is_steady(older) &&
        !is_steady(newer) && before.size() + after.size() == 2)
        return {compare_closely(older.per_iteration, newer.per_iteration, row, 0)};
    std::vector<finding> found;
    std::optional<finding> exact;
    if (!older.per_iteration.empty()) {
        auto const [old_least, old_most] = std::ranges::minmax(older.per_iteration);
        auto const [new_least, new_most] = std::ranges::minmax(newer.per_iteration);
        double const apart = std::max(new_most - old_least, old_most - new_least);
        // The shorter samples could not have shown a difference of less than one in a sample.
        bool const shows =
            apart == 0 || apart * std::min(older.iterations, newer.iterations) > 1 - 1e-9;
        if (shows && (is_steady(older) || is_steady(newer)))
            exact = compare_exactly(older.per_iteration, newer.per_iteration, row);
        found.push_back(exact ? *exact : compare_varying(before, after, key, row));
        if (!exact && shows && is_steady(older)) {
            found.back().why_unsure = "a steady count now varies, from " + json_of(new_least) +
                                      " to " + json_of(new_most);
        }
    }
    if (has(key.traits, trait::first_call_varies) ||
        !(repeats || (is_steady(older) && is_steady(newer))))
        return found;
    std::string const name = first_call_name(key.key, {before.back(), after.back()});
    auto const first = compare_first_call(id, old_runs, new_runs, key.key, name, options);
    bool const is_said = first && exact && exact->old_value == first->old_value &&
                         exact->new_value == first->new_value && !is_ignored(exact->key, options) &&
                         std::ranges::count(options.keys, name) == 0;
    if (first && !is_said) found.push_back(*first);
    return found;
}

/// The old side's counts, each as the latest run that has it describes it. One that was dropped
/// before the old side's latest run is left out, unless it is back. A counting pass need not be in
/// every run: under `ab`, only the first has it.
std::vector<metric const*> counts_of(result_list const& before, result_list const& after) {
    std::vector<metric const*> counts;
    std::set<std::string_view> seen;
    for (auto const* const run : before | ranges::views::reverse) {
        for (auto const& key : run->metrics) {
            if (!seen.insert(key.key).second || !key.is_count()) continue;
            if (run == before.back() || key_among(after, key.key) != nullptr ||
                (key.is_counted_apart() && before.front()->find(key.key) != nullptr))
                counts.push_back(&key);
        }
    }
    return counts;
}

} // namespace

std::vector<finding> compare_counts(std::string const& id, result_list const& old_runs,
                                    result_list const& new_runs, gate_options const& options) {
    std::vector<finding> found;
    for (metric const* const key : counts_of(old_runs, new_runs)) {
        if (is_ignored(key->key, options)) continue;
        for (auto& count : compare_count(id, old_runs, new_runs, *key, options)) {
            bool const asked = options.keys.empty() ||
                               std::ranges::count(options.keys, key->key) != 0 ||
                               std::ranges::count(options.keys, count.key) != 0;
            if (asked && !is_ignored(count.key, options)) found.push_back(std::move(count));
        }
    }
    return found;
}

} // namespace runsheet::detail::analyzer
