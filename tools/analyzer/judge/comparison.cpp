#include "judge/comparison.hpp"

#include "judge/causes.hpp"
#include "judge/counts.hpp"
#include "judge/gate.hpp"
#include "judge/judge.hpp"
#include "judge/keys.hpp"
#include "judge/pairing.hpp"
#include "judge/timings.hpp"

#include <runsheet/format/lists.hpp>

#include <algorithm>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

/// `used` gets a pair for each result that went into a finding.
std::vector<finding> compare_pairs(std::vector<result_pair> const& pairs, repeats const& before,
                                   repeats const& after, gate_options const& options,
                                   std::vector<result_pair>& used) {
    std::vector<finding> findings;
    for (auto pair : pairs) {
        std::vector<result*> both;
        before.add_restored(both, pair.before);
        after.add_restored(both, pair.after);
        share_traits(both);
        auto old_runs = before.of(pair.before);
        auto new_runs = after.of(pair.after);
        choose_good_runs(pair, old_runs, new_runs);
        for (auto const* const run : old_runs) used.push_back({run, pair.after});
        for (auto const* const run : new_runs) used.push_back({pair.before, run});
        if (auto const stopped = verdict_without_numbers(pair, options)) {
            findings.push_back(*stopped);
            continue;
        }
        auto counts = compare_counts(pair.id(), old_runs, new_runs, options);
        for (auto& timing : compare_timings(pair, old_runs, new_runs, options, counts)) {
            find_causes(timing, old_runs, new_runs);
            findings.push_back(std::move(timing));
        }
        for (auto& count : counts) find_causes(count, old_runs, new_runs);
        findings.insert(findings.end(), counts.begin(), counts.end());
    }
    auto const timings = std::ranges::count_if(
        findings, [](finding const& row) { return row.measured.has_value(); });
    for (auto& row : findings) {
        if (row.measured) judge(row, options.risk / static_cast<double>(timings), options);
    }
    return findings;
}

/// A trace does not say what it is of, so those of two models look like two runs of one.
void add_unused_traces(remarks& said, side const& of, std::string const& name) {
    auto const unused = std::ranges::count(of.all, tool::torch_profiler, &result::from) -
                        std::ranges::count(of.latest, tool::torch_profiler, &result::from);
    if (unused == 0) return;
    said.warn(
        "only the latest trace of each rank is compared, which leaves out " +
        std::to_string(unused) + " of the " + name +
        " side's; give --all-runs if they are of the same work, and otherwise name two files");
}

} // namespace

answer compare_sides(side const& before, side const& after, compare_options const& given) {
    gate_options const options = restore_sides(before, after, given.gate);
    auto const pairs = pair_up(before.latest, after.latest);
    if (given.on_pair) std::ranges::for_each(pairs, given.on_pair);
    require_keys(before.compared(options), after.compared(options), options);
    remarks said;
    auto const same = [](result const* one, result const* other) {
        return result_identity(*one) == result_identity(*other) &&
               checksum_of(*one) == checksum_of(*other);
    };
    if (std::ranges::equal(before.latest, after.latest, same))
        said.warn("old and new are the very same results");
    if (!options.all_runs)
        said.notes.push_back("Old is " + run_names(before) + ", and new is " + run_names(after) +
                             '.');
    if (!options.all_runs && before.source != after.source) {
        add_unused_traces(said, before, "old");
        add_unused_traces(said, after, "new");
    }
    repeats const old_repeats{before, options};
    repeats const new_repeats{after, options};
    if (auto const count = old_repeats.left_out(before) + new_repeats.left_out(after)) {
        said.warn(
            "left out " + std::to_string(count) +
            " of the results, which had another CPU, GPU or build type than their side's latest");
    }
    auto skips = before.source->warnings();
    if (after.source != before.source)
        std::ranges::copy(after.source->warnings(), std::back_inserter(skips));
    if (!skips.empty()) said.warn("not all of the input could be used: " + first_few(skips, 1));
    std::vector<result_pair> used;
    auto findings = compare_pairs(pairs, old_repeats, new_repeats, options, used);
    return conclude(std::move(findings), used, std::move(said), options);
}

result_list without_ab_results(result_list list) {
    auto const side_of = [](result const* measured) {
        return cell_text(value_in(measured->labels, ab_side_label));
    };
    if (std::ranges::count(list, "old", side_of) != 0 &&
        std::ranges::count(list, "new", side_of) != 0)
        std::erase_if(list, [&](result const* measured) { return !side_of(measured).empty(); });
    return list;
}

side chosen_side(result_store& results, selection const& chosen) {
    auto list = results.outlines(chosen);
    if (list.empty()) throw std::invalid_argument{"no result matches" + chosen.described()};
    list = without_ab_results(std::move(list));
    if (list.empty())
        throw std::invalid_argument{"a side has both programs of runsheet ab; give its folders old "
                                    "and new, with --all-runs"};
    return {results, list};
}

std::optional<answer> compare_within(result_store& results, compare_options const& options) {
    if (options.gate.all_runs && options.after.empty())
        throw std::invalid_argument{
            "--all-runs needs OLD and NEW, or --new to say which runs are new"};
    side after = chosen_side(results, options.after);
    if (options.after.empty()) {
        if (!options.before.empty())
            std::erase_if(after.all,
                          [&](auto const* measured) { return options.before.keeps(*measured); });
        if (after.all.empty()) return std::nullopt;
        after = side{results, batches_of(after.all).back().results};
    }
    std::set<result const*> not_old{after.all.begin(), after.all.end()};
    auto earlier = chosen_side(results, options.before).all;
    if (options.before.empty()) {
        // The new side may be results of `ab`, which `earlier` leaves out.
        auto const all = oldest_first(results.outlines());
        not_old.insert(std::ranges::find(all, after.all.back()), all.end());
    }
    std::erase_if(earlier, [&](auto const* measured) { return not_old.contains(measured); });
    if (earlier.empty()) return std::nullopt;
    if (options.before.empty()) {
        // What neither of the last two batches has was retired before, and is not missing now.
        std::set<std::string> current;
        for (auto const& batch : {after.all, batches_of(earlier).back().results}) {
            for (auto const* const measured : batch) current.insert(experiment_of(*measured));
        }
        std::erase_if(earlier, [&](auto const* measured) {
            return !current.contains(experiment_of(*measured));
        });
    }
    return compare_sides({results, earlier}, after, options);
}

} // namespace runsheet::detail::analyzer
