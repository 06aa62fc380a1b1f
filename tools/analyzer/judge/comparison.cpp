#include "judge/comparison.hpp"

#include "judge/gate.hpp"
#include "judge/hearing.hpp"
#include "judge/keys.hpp"
#include "judge/sides.hpp"

#include <runsheet/format/lists.hpp>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

/// Which runs went into it, where a side has a choice, and what else bears on the whole.
remarks remarks_on(side const& before, side const& after, result_list const& old_runs,
                   result_list const& new_runs, gate_options const& options) {
    remarks said;
    auto const same = [](result const* one, result const* other) {
        return result_identity(*one) == result_identity(*other) &&
               checksum_of(*one) == checksum_of(*other);
    };
    if (std::ranges::equal(before.latest, after.latest, same))
        said.warn("old and new are the very same results");
    if (before.source == after.source || before.all.size() > before.latest.size() ||
        after.all.size() > after.latest.size())
        said.notes.push_back("Old is " + run_names(old_runs) + ", and new is " +
                             run_names(new_runs) + '.');
    if (auto const count =
            before.all.size() + after.all.size() - old_runs.size() - new_runs.size()) {
        bool const was_told = options.all_runs || options.latest_only;
        said.notes.push_back(
            "That leaves out " + count_of(count, "earlier result") +
            ", which may be of other code, work or hardware." +
            (was_told ? "" : " compare --all-runs uses those of other builds and commits too."));
    }
    auto skips = before.source->warnings();
    if (after.source != before.source)
        std::ranges::copy(after.source->warnings(), std::back_inserter(skips));
    if (!skips.empty()) said.warn("not all of the input could be used: " + first_few(skips, 1));
    return said;
}

/// `ab` can run the programs of the harness. Any other way in needs more runs.
remedy remedy_for(std::vector<hearing> const& hearings) {
    std::vector<std::string> patterns;
    bool are_programs = true;
    for (auto const& heard : hearings) {
        if (std::ranges::none_of(heard.findings, &finding::is_worrying)) continue;
        result const& newest = heard.pairs().front().newest();
        patterns.push_back(literal_pattern(newest.id));
        are_programs = are_programs && newest.from == tool::runsheet && !newest.fingerprint.empty();
    }
    if (!are_programs) {
        return {"run the two sides in turn, eight times each, into a folder for each, and give",
                {"compare", "OLD_FOLDER", "NEW_FOLDER"}};
    }
    std::vector<std::string> words{"ab", "OLD_PROGRAM", "NEW_PROGRAM"};
    if (patterns.size() <= 10)
        words.insert(words.end(), {"-k", "^(" + joined(patterns, "|") + ")$"});
    return {"let the two programs take turns", words};
}

answer compare_sides(side const& before, side const& after, compare_options const& given) {
    gate_options const& options = given.gate;
    auto const pairs = pair_up(before.latest, after.latest);
    std::vector<std::pair<std::vector<result*>, std::vector<result*>>> runs;
    result_list old_runs, new_runs;
    for (auto const& pair : pairs) {
        auto const& [older, newer] = runs.emplace_back(before.runs_like(pair.before, options),
                                                       after.runs_like(pair.after, options));
        old_runs.insert(old_runs.end(), older.begin(), older.end());
        new_runs.insert(new_runs.end(), newer.begin(), newer.end());
        if (given.on_pair) given.on_pair(pair, older, newer);
    }
    remarks said = remarks_on(before, after, old_runs, new_runs, options);
    old_runs.insert(old_runs.end(), new_runs.begin(), new_runs.end());
    require_keys(std::move(old_runs), options);

    std::vector<hearing> hearings;
    std::size_t tests = 0;
    for (std::size_t i = 0; i < pairs.size(); ++i)
        tests += hearings.emplace_back(pairs[i], runs[i].first, runs[i].second, options).tests();
    for (auto& heard : hearings)
        heard.decide_all(options.risk / static_cast<double>(std::max<std::size_t>(tests, 1)));
    remedy const next = remedy_for(hearings);
    std::vector<finding> findings;
    std::vector<result_pair> used;
    for (auto& heard : hearings) {
        std::ranges::move(std::exchange(heard.findings, {}), std::back_inserter(findings));
        std::ranges::move(heard.pairs(), std::back_inserter(used));
    }
    return conclude(std::move(findings), used, std::move(said), next, options);
}

result_list chosen_results(result_store const& results, selection const& chosen) {
    auto list = results.outlines(chosen);
    if (list.empty()) throw std::invalid_argument{"no result matches" + chosen.described()};
    list = without_ab_results(std::move(list));
    if (list.empty())
        throw std::invalid_argument{
            "a side has both programs of runsheet ab; give its folders old and new"};
    return oldest_first(list);
}

/// Of machines that work side by side, one whose last run was of another commit has no part in it.
result_list latest_batch(result_list const& all) {
    result_list batch = batches_of(all).back().results;
    std::erase_if(batch, [commit = commit_of(*batch.back())](result const* measured) {
        return !measured->machine.empty() && commit_of(*measured) != commit;
    });
    return batch;
}

/// For each new result the one before it, on its own machine if there is one, and the last that has
/// numbers to compare. What only the batch before has is there too, to be missed; what that lacks
/// as well was retired earlier.
result_list predecessors(result_list earlier, result_list const& newer) {
    std::map<std::string, std::string> last_runs;
    std::map<std::string, std::string> last_good_runs;
    for (auto const* const measured : earlier) {
        for (auto const& name : {experiment_of(*measured), experiment_here(*measured)}) {
            last_runs[name] = measured->run;
            if (measured->how == status::ok) last_good_runs[name] = measured->run;
        }
    }
    std::map<std::string, std::set<std::string>> wanted;
    for (auto const* const measured : newer) {
        std::string const here = experiment_here(*measured), anywhere = experiment_of(*measured);
        std::string const& name = last_runs.contains(here) ? here : anywhere;
        wanted[anywhere].insert(last_runs[name]);
        if (measured->how == status::ok) wanted[anywhere].insert(last_good_runs[name]);
    }
    for (auto const& last = batches_of(earlier); auto const* const measured : last.back().results)
        wanted.try_emplace(experiment_of(*measured), std::set{last_runs[experiment_of(*measured)]});
    std::erase_if(earlier, [&](result const* measured) {
        return !wanted[experiment_of(*measured)].contains(measured->run);
    });
    return earlier;
}

} // namespace

result_list without_ab_results(result_list list) {
    auto const side_of = [](result const* measured) {
        return cell_text(value_in(measured->labels, ab_side_label));
    };
    if (std::ranges::count(list, "old", side_of) != 0 &&
        std::ranges::count(list, "new", side_of) != 0)
        std::erase_if(list, [&](result const* measured) { return !side_of(measured).empty(); });
    return list;
}

answer compare_stores(result_store& before, result_store& after, compare_options const& options) {
    std::vector<result*> both;
    before.add_outlines(both);
    after.add_outlines(both);
    name_machines(both);
    side const old_side{before, chosen_results(before, options.before)};
    return compare_sides(old_side, {after, chosen_results(after, options.after)}, options);
}

std::optional<answer> compare_within(result_store& results, compare_options const& options) {
    if (options.gate.all_runs && options.after.empty())
        throw std::invalid_argument{
            "--all-runs needs OLD and NEW, or --new to say which runs are new"};
    std::vector<result*> outlines;
    results.add_outlines(outlines);
    name_machines(outlines);
    result_list newer = chosen_results(results, options.after);
    if (options.after.empty()) {
        if (!options.before.empty())
            std::erase_if(newer,
                          [&](auto const* measured) { return options.before.keeps(*measured); });
        if (newer.empty()) return std::nullopt;
        newer = latest_batch(newer);
    }
    std::set<result const*> not_old{newer.begin(), newer.end()};
    auto earlier = chosen_results(results, options.before);
    if (options.before.empty()) {
        // The new side may be results of `ab`, which `earlier` leaves out.
        auto const all = oldest_first(results.outlines());
        not_old.insert(std::ranges::find(all, newer.back()), all.end());
    }
    std::erase_if(earlier, [&](auto const* measured) { return not_old.contains(measured); });
    if (earlier.empty()) return std::nullopt;
    if (!options.before.empty() || options.gate.all_runs)
        return compare_sides({results, earlier}, {results, newer}, options);
    side old_side{results, predecessors(std::move(earlier), newer)};
    old_side.is_picked = true;
    return compare_sides(old_side, {results, newer}, options);
}

} // namespace runsheet::detail::analyzer
