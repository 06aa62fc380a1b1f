#include "judge/gate.hpp"

#include "judge/coverage.hpp"
#include "judge/differences.hpp"
#include "judge/keys.hpp"
#include "model/grouped.hpp"
#include "output/rows.hpp"

#include <runsheet/format/lists.hpp>

#include <range/v3/algorithm/stable_partition.hpp>
#include <range/v3/view/addressof.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/reverse.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

std::optional<double> ratio_of(finding const& row) {
    if (!was_judged(row) || !(row.old_value > 0) || !(row.new_value >= 0)) return std::nullopt;
    return *row.new_value / *row.old_value;
}

/// A row of `compare` and `ab`.
struct comparison_row {
    std::string id, key;
    amount old, new_, ratio, ratio_low, ratio_high;
    std::string verdict;
    note_text note;
};
BOOST_DESCRIBE_STRUCT(comparison_row, (),
                      (id, key, old, new_, ratio, ratio_low, ratio_high, verdict, note))

amount bound_of(std::optional<interval> const& bounds, double interval::* end) {
    return {bounds ? std::optional{std::exp((*bounds).*end)} : std::nullopt, {}, notation::ratio};
}

entries finding_row(finding row, gate_options const& options) {
    // Where a change is too small to be sure of, what it is made of helps to decide.
    bool const may_have_moved = row.outcome == verdict::unsure &&
                                std::abs(ratio_of(row).value_or(1) - 1) > options.min_change;
    if (has_moved(row) || may_have_moved) row.add_note(row.causes);
    if (row.outcome == row.forced_move) row.add_note(zero_note);
    if (has_moved(row) && row.direction_is_guessed)
        row.add_note(
            "which way is better is not known; give --higher-is-better or --lower-is-better");
    return entries_of(comparison_row{row.id,
                                     row.key,
                                     {row.old_value, row.unit},
                                     {row.new_value, row.unit},
                                     {ratio_of(row), {}, notation::ratio},
                                     bound_of(row.bounds, &interval::low),
                                     bound_of(row.bounds, &interval::high),
                                     verdict_name(row.outcome),
                                     {row.note}});
}

/// A row for each key, over the experiments that have a ratio for it. They share their machine's
/// drift, so their errors do not cancel, and the bounds are averaged as the ratios are.
void add_geomeans(table& rows, std::vector<finding> const& findings) {
    auto const by_key =
        grouped(findings | ranges::views::addressof | ranges::views::filter([](finding const* row) {
                    return !row->is_count && ratio_of(*row) > 0;
                }),
                &finding::key);
    for (auto const& [key, members] : by_key | ranges::views::reverse) {
        auto const count = static_cast<double>(members.size());
        double change = 0;
        std::optional<interval> bounds = interval{};
        for (auto const* const member : members) {
            change += std::log(ratio_of(*member).value_or(1)) / count;
            if (!member->bounds) bounds.reset();
            if (bounds && member->bounds) {
                bounds->low += member->bounds->low / count;
                bounds->high += member->bounds->high / count;
            }
        }
        rows.add(
            entries_of(comparison_row{"GEOMEAN",
                                      key,
                                      {},
                                      {},
                                      {std::exp(change), {}, notation::ratio},
                                      bound_of(bounds, &interval::low),
                                      bound_of(bounds, &interval::high),
                                      {},
                                      {"of " + std::to_string(members.size()) + " in common"}}));
    }
}

bool is_equal_count(finding const& row) {
    return !row.measured && !row.repeats_closely && row.outcome == verdict::unchanged;
}

bool has_regressed(finding const& row) {
    return row.outcome == verdict::regression || row.outcome == verdict::newly_failing;
}

void warn_of_lone_processes(remarks& said, std::vector<finding> const& findings,
                            gate_options const& options) {
    auto const lone = std::ranges::count_if(findings, [](finding const& row) {
        return row.visible && row.measured && !row.measured->middle.is_repeated;
    });
    if (lone == 0) return;
    said.warn(std::to_string(lone) +
              " of the ratios have a side with only one process. Between processes their "
              "noise is unknown, and taken to be " +
              percent(options.assumed_noise) + "; see --assume-noise");
}

void add_method(std::vector<std::string>& notes, std::vector<finding> const& findings,
                gate_options const& options) {
    for (auto const& row : findings) {
        if (has_moved(row) && !row.advice.empty() && std::ranges::count(notes, row.advice) == 0)
            notes.push_back(row.advice);
    }
    if (auto const close = std::ranges::find(findings, true, &finding::repeats_closely);
        close != findings.end())
        notes.push_back("A change of " + close->key + " counts past " +
                        percent(options.min_count_change) + '.');
    auto const intervals =
        std::ranges::count_if(findings, [](finding const& row) { return row.bounds.has_value(); });
    if (intervals != 0) {
        notes.push_back("A ratio is new over old. A change counts past " +
                        percent(options.min_change) + " if its interval leaves out 1. " +
                        (intervals == 1 ? "The interval is" : "Together the intervals are") +
                        " set for " + percent(1 - options.risk) + " confidence.");
    } else if (std::ranges::any_of(findings,
                                   [](finding const& row) { return row.visible.has_value(); })) {
        notes.emplace_back("A ratio is new over old.");
    }
}

std::string tally_of(std::vector<finding> const& findings, gate_options const& options) {
    std::map<verdict, std::size_t> counts;
    std::size_t equal = 0;
    for (auto const& row : findings)
        ++(is_equal_count(row) && options.keys.empty() ? equal : counts[row.outcome]);
    std::vector<std::string> parts;
    parts.reserve(counts.size() + 1);
    for (auto const& [outcome, count] : counts)
        parts.push_back(std::to_string(count) + ' ' + verdict_name(outcome));
    if (equal != 0) parts.push_back(count_of(equal, "count") + " equal");
    return joined(parts);
}

/// The exit status, and the words that the last line starts with.
std::pair<int, std::string> outcome_of(std::vector<finding> const& findings,
                                       gate_options const& options) {
    auto const any = [&](auto test) { return std::ranges::any_of(findings, test); };
    if (any(has_regressed)) return {exit_regressed, "FAILED"};
    if (any([](finding const& row) { return has_moved(row) && row.direction_is_guessed; }))
        return {exit_regressed, "FAILED, as a key has changed and may be worse"};
    if (any([](finding const& row) { return row.was_disturbed; }))
        return {exit_unusable, "Inconclusive, as every sample of a result was disturbed"};
    bool const counts_suffice =
        !options.keys.empty() || is_ignored(wall_key, options) ||
        !any([](finding const& row) { return !row.is_count; }); // Its own clock is ignored.
    if (!any([&](finding const& row) {
            return was_judged(row) && (counts_suffice || !is_equal_count(row));
        }))
        return {exit_unusable, "Nothing could be compared"};
    // A gate on counts alone has asked for those of the counting passes.
    std::set<std::string> asked{options.keys.begin(), options.keys.end()};
    for (auto const& row : findings) {
        if (row.is_counted_apart && is_ignored(wall_key, options)) asked.insert(row.key);
    }
    for (auto const& key : asked) {
        if (!is_ignored(key, options) && !any([&](finding const& row) {
                return was_judged(row) && (row.key == key || row.stored_key == key);
            }))
            return {exit_unusable, (options.keys.empty() ? "ERROR, as " : "ERROR, as --key ") +
                                       key + " could not be judged for any experiment"};
    }
    if (options.strict && any([](finding const& row) {
            return row.outcome == verdict::unsure || row.outcome == verdict::not_comparable ||
                   row.outcome == verdict::missing;
        }))
        return {exit_regressed,
                "FAILED, as --strict allows nothing unsure, missing or not comparable"};
    return {exit_passed, "No regression was found"};
}

} // namespace

answer conclude(std::vector<finding> findings, std::vector<result_pair> const& pairs, remarks said,
                gate_options const& options) {
    ranges::stable_partition(findings, has_regressed);
    answer reply;
    table& rows = reply.tables.emplace_back();
    for (auto const& row : findings) {
        if (!is_equal_count(row) || !options.keys.empty()) rows.add(finding_row(row, options));
    }
    add_geomeans(rows, findings);

    add_own_warnings(said, pairs);
    for (auto const& pair : pairs) add_differences(said, pair);
    warn_of_lone_processes(said, findings, options);
    reply.notes = said.lines();
    add_method(reply.notes, findings, options);
    std::size_t const warnings = said.warnings.size();
    std::ranges::move(coverage_of(findings, pairs), std::back_inserter(reply.notes));
    auto const [exit_status, headline] = outcome_of(findings, options);
    reply.exit_status = exit_status;
    reply.notes.push_back(headline + ": " + tally_of(findings, options) +
                          (warnings == 0 ? ""
                           : warnings == 1
                               ? "; see the warning"
                               : "; see the " + std::to_string(warnings) + " warnings") +
                          '.');
    return reply;
}

} // namespace runsheet::detail::analyzer
