#pragma once
// `runsheet compare`: stored results against stored results.
#include <runsheet/report/gate.hpp>
#include <runsheet/report/pairing.hpp>
#include <runsheet/report/selection.hpp>
#include <runsheet/report/timings.hpp>

#include <algorithm>
#include <map>
#include <range/v3/view/transform.hpp>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace runsheet::detail::report {

/// The runs that are compared, and those that are not.
struct side {
    std::vector<run_results> used;
    std::vector<run_results> unused;

    explicit side(std::vector<run_results> runs)
        : used{take_latest(runs)}, unused{std::move(runs)} {}

    [[nodiscard]] std::string names() const {
        return first_few(used | ranges::views::transform(&run_results::name));
    }

    /// Each experiment's good results in all runs.
    [[nodiscard]] std::map<std::string, result_list> repeats() const {
        std::map<std::string, result_list> by_id;
        for (auto const* const runs : {&unused, &used}) {
            for (auto const* const each : results_in(*runs)) {
                if (each->how == status::ok && !each->ambiguous) by_id[each->id].push_back(each);
            }
        }
        return by_id;
    }
};

/// Measures a timing anew with each run as one value, so that its error takes in their drift.
inline void take_runs_as_values(finding& timing, result_list const& before,
                                result_list const& after) {
    auto const across = [&](result_list const& runs) {
        std::vector<double> centres;
        for (auto const* const each : runs) {
            level const found = level_of(*each, timing.key);
            if (found.logarithm && !is_incomplete(*each, *found.key))
                centres.push_back(found.logarithm->centre);
        }
        return std::pair{trimmed_mean(centres).value(), std::to_string(centres.size())};
    };
    auto const [one, old_runs] = across(before);
    auto const [other, new_runs] = across(after);
    timing.old_value = std::exp(one.centre);
    timing.new_value = std::exp(other.centre);
    timing.change = difference(other, one);
    timing.note = old_runs + " and " + new_runs + " runs";
}

inline std::vector<finding> compare_pairs(std::vector<result_pair> const& pairs, side const& before,
                                          side const& after, gate_options const& options) {
    auto const old_repeats = before.repeats();
    auto const new_repeats = after.repeats();
    std::vector<finding> findings;
    for (auto const& pair : pairs) {
        if (auto const stopped = obstacle(pair, options)) {
            findings.push_back(*stopped);
            continue;
        }
        auto const old_runs =
            options.all_runs ? old_repeats.at(pair.before->id) : result_list{pair.before};
        auto const new_runs =
            options.all_runs ? new_repeats.at(pair.after->id) : result_list{pair.after};
        auto const counts = compare_counts(old_runs, new_runs, options);
        for (auto& each : compare_timings(pair, options, counts)) {
            if (options.all_runs && each.change) take_runs_as_values(each, old_runs, new_runs);
            findings.push_back(std::move(each));
        }
        findings.insert(findings.end(), counts.begin(), counts.end());
    }
    auto const timings =
        std::ranges::count_if(findings, [](auto const& each) { return each.change.has_value(); });
    for (auto& each : findings) {
        if (each.change) judge(each, options.risk / static_cast<double>(timings), options);
    }
    return findings;
}

inline answer compare_sides(side const& before, side const& after, gate_options const& options) {
    auto const pairs = pair_up(results_in(before.used), results_in(after.used));
    std::vector<std::string> notes;
    if (!options.all_runs)
        notes.push_back("Old is run " + before.names() + ", and new is run " + after.names() + '.');
    std::set<std::string> passed_over;
    for (auto const* const runs : {&before.unused, &after.unused}) {
        for (auto const* const each : results_in(*runs)) passed_over.insert(each->id);
    }
    for (auto const& each : pairs) {
        if (each.before != nullptr) passed_over.erase(each.id());
    }
    if (!passed_over.empty()) {
        notes.push_back(
            "warning: only the latest runs are compared, which leaves out earlier results for " +
            first_few(passed_over) + "; choose runs with --old run=NAME and --new run=NAME");
    }
    for (auto const& each : differences_of(pairs)) notes.push_back(each);
    auto findings = compare_pairs(pairs, before, after, options);
    auto const moved = [](finding const& each) {
        return each.reach &&
               (each.outcome == verdict::regression || each.outcome == verdict::improvement);
    };
    if (!options.all_runs && std::ranges::any_of(findings, moved)) {
        notes.emplace_back("The intervals hold the noise within a run, but not a machine's drift "
                           "between runs. `runsheet ab` and --all-runs allow for that.");
    }
    return conclude(std::move(findings), std::move(notes), options);
}

struct compare_options {
    selection before{};
    selection after{};
    gate_options gate{};
};

inline std::vector<run_results> chosen_runs(std::vector<result> const& results,
                                            selection const& chosen) {
    auto runs = runs_of(list_of(results, chosen));
    if (runs.empty()) throw std::invalid_argument{"no result matches" + chosen.described()};
    return runs;
}

/// Empty if `results` have nothing older than their latest runs.
inline std::optional<answer> compare_within(std::vector<result> const& results,
                                            compare_options const& options) {
    side after{chosen_runs(results, options.after)};
    if (options.gate.all_runs && options.after.empty())
        throw std::invalid_argument{
            "--all-runs needs OLD and NEW, or --new to say which runs are new"};
    if (!options.gate.all_runs) after.unused.clear();
    std::set<result const*> is_new;
    for (auto const* const runs : {&after.used, &after.unused}) {
        for (auto const* const each : results_in(*runs)) is_new.insert(each);
    }
    auto earlier = chosen_runs(results, options.before);
    for (auto& run : earlier) {
        std::erase_if(run.results, [&](auto const* each) { return is_new.contains(each); });
        if (options.before.empty() && run.began > after.used.back().began) run.results.clear();
    }
    std::erase_if(earlier, [](auto const& run) { return run.results.empty(); });
    if (earlier.empty()) return std::nullopt;
    return compare_sides(side{std::move(earlier)}, after, options.gate);
}

/// With one path, both sides come from it.
inline answer compare(input const& from, compare_options const& options) {
    auto const before = read_results({{from.paths.front()}, from.chosen});
    if (from.paths.size() == 1) {
        if (auto made = compare_within(before, options)) return std::move(*made);
        throw std::invalid_argument{from.paths.front() +
                                    " has no earlier run to compare with; give OLD and NEW"};
    }
    auto const after = read_results({{from.paths.back()}, from.chosen});
    side const old_side{chosen_runs(before, options.before)};
    side const new_side{chosen_runs(after, options.after)};
    answer made = compare_sides(old_side, new_side, options.gate);
    auto const same = [](result const* one, result const* other) {
        return one->identity() == other->identity() && one->checksum() == other->checksum();
    };
    if (std::ranges::equal(results_in(old_side.used), results_in(new_side.used), same))
        made.notes.insert(made.notes.begin(), "warning: old and new are the very same results");
    return made;
}

} // namespace runsheet::detail::report
