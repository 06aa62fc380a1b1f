#include "judge/hearing.hpp"

#include "judge/causes.hpp"
#include "judge/examine.hpp"

#include <runsheet/format/lists.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <iterator>
#include <map>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

using run_list = std::vector<result*>;

run_list runs_where(run_list runs, std::predicate<status> auto const& is_kept) {
    std::erase_if(runs, [&](result const* run) { return !is_kept(run->how); });
    return runs;
}

run_list good_runs(run_list const& runs) {
    return runs_where(runs, [](status how) { return how == status::ok; });
}

/// Its last run that is ok, or else its last failure, or else its last. Null if it has none.
result const* standing_for(run_list const& side) {
    for (auto const& runs : {good_runs(side), runs_where(side, is_failure), side}) {
        if (!runs.empty()) return runs.back();
    }
    return nullptr;
}

/// Beside the runs that are ok, those that failed and those that skipped each get a finding.
std::vector<finding> lost_runs(std::string const& id, run_list const& before,
                               run_list const& after) {
    std::vector<finding> found;
    for (bool const is_skip : {false, true}) {
        auto const is_lost = [&](status how) {
            return is_skip ? how == status::skipped : is_failure(how);
        };
        auto const older = runs_where(before, is_lost), newer = runs_where(after, is_lost);
        if (older.empty() && newer.empty()) continue;
        auto const rose_by_one_in = [&](std::size_t parts) {
            return is_lost_more(older.size(), before.size(), newer.size(), after.size(), parts);
        };
        bool const is_more = rose_by_one_in(2);
        verdict const of_failures = older.empty() || is_more ? verdict::newly_failing
                                    : newer.empty()          ? verdict::fixed
                                                             : verdict::still_failing;
        found.push_back({id,
                         !is_skip  ? of_failures
                         : is_more ? verdict::missing
                                   : verdict::skipped,
                         "in " +
                             shares_text(older.size(), before.size(), newer.size(), after.size()) +
                             ": " + cause_of(*(newer.empty() ? older : newer).back())});
        // A share that rose by a quarter of the runs may well be more than chance.
        found.back().is_worrying =
            found.back().outcome == verdict::still_failing && rose_by_one_in(4);
    }
    return found;
}

/// Whether a counting pass's calls differ by less than its shorter samples could show. Each of
/// those calls may have any number of bytes.
bool has_rare_calls(result const& before, result const& after, std::string const& pass) {
    return std::ranges::any_of(before.metrics, [&](metric const& older) {
        metric const* const newer = after.find(older.key);
        if (older.pass != pass || !older.is_count() || !older.unit.empty() || newer == nullptr ||
            older.iterations == newer->iterations)
            return false;
        double const apart =
            std::abs(figure_of(before, older).value_or(0) - figure_of(after, *newer).value_or(0));
        return apart > 1e-9 &&
               apart * std::min(older.iterations, newer->iterations).value_or(1) < 1;
    });
}

side_levels levels_of(run_list const& side, std::string const& name, taken how) {
    side_levels found;
    for (std::int64_t turn = 0; auto const* const run : side) {
        ++turn;
        if (run->how != status::ok) continue;
        found.add(level_of(*run, name), run->context);
        if (how == taken::in_turns) make_one_draw(found.runs.back(), turn);
    }
    return found;
}

/// Whether a side's latest run is surely worse than its others, as after an edit that no result
/// records. They would outvote it.
bool is_latest_worse(side_levels side, wanted_figure const& wanted, gate_options const& options) {
    if (side.runs.size() < 2) return false;
    side_levels const latest{{side.runs.back()}, side.context};
    side.runs.pop_back();
    auto row = examine({}, wanted, std::move(side), latest, options);
    if (row) decide(*row, options.risk / 100);
    return row && row->outcome == verdict::regression;
}

} // namespace

hearing::hearing(result_pair const& named, run_list const& before, run_list const& after,
                 gate_options const& options, taken how)
    : pair_{standing_for(before), standing_for(after), named.qualifier, named.is_ambiguous},
      options_{&options} {
    run_list both = before;
    both.insert(both.end(), after.begin(), after.end());
    share_traits(both);
    std::ranges::copy(good_runs(before), std::back_inserter(good_before_));
    std::ranges::copy(good_runs(after), std::back_inserter(good_after_));
    auto stopped = verdict_without_numbers(pair_, options);
    if (!stopped) {
        examine_figures(before, after, how);
    } else if (stopped->outcome != verdict::fixed || runs_where(after, is_failure).empty()) {
        findings.push_back(*std::move(stopped));
    }
    // A side with no run that is ok has had its finding, but for the other side's failures.
    if (!good_after_.empty() && (!good_before_.empty() || good_after_.size() != after.size()) &&
        !before.empty())
        std::ranges::move(lost_runs(pair_.id(), before, after), std::back_inserter(findings));
}

void hearing::examine_figures(run_list const& before, run_list const& after, taken how) {
    std::map<std::string, std::size_t> places;
    for (auto const& wanted : figures_to_judge(good_runs(before), good_runs(after), *options_)) {
        auto older = levels_of(before, wanted.name, how);
        auto newer = levels_of(after, wanted.name, how);
        if (auto const& kinds = pair_.after->sample_kinds;
            older.runs.size() + newer.runs.size() == 2 && pair_.before->sample_kinds == kinds)
            weigh_by_kind(older.runs.front(), newer.runs.front(), kinds);
        if (how == taken::apart && is_latest_worse(newer, wanted, *options_))
            outvoted_.insert(wanted.name);
        auto row = examine(pair_.id(), wanted, std::move(older), std::move(newer), *options_);
        if (!row) continue;
        if (auto const beside = places.find(wanted.beside); beside != places.end()) {
            finding const& later = findings[beside->second];
            if (later.old_value == row->old_value && later.new_value == row->new_value) continue;
        }
        if (row->open && row->is_counted_apart && row->is_per_iteration && row->unit == "bytes" &&
            has_rare_calls(*good_before_.front(), *good_after_.front(),
                           key_among(good_after_, row->key)->pass)) {
            row->open.reset();
            row->outcome = verdict::not_comparable;
            row->note = "one side's samples are too short to show a rare allocation";
        }
        places[wanted.name] = findings.size();
        findings.push_back(*std::move(row));
    }
    bool const only_counts = !options_->keys.empty() || pair_.after->time_key.empty() ||
                             is_ignored(pair_.after->time_key, *options_);
    auto const is_time = [](finding const& row) {
        return row.matters_as == role::main && !row.is_count;
    };
    if (only_counts ? !findings.empty() : std::ranges::any_of(findings, is_time)) return;
    findings.push_back(
        {pair_.id(), verdict::not_comparable,
         "neither side has " + (!options_->keys.empty() ? joined(options_->keys, " or ")
                                : only_counts           ? "a count"
                                                        : "a time")});
}

std::size_t hearing::tests() const {
    return static_cast<std::size_t>(std::ranges::count_if(findings, takes_risk));
}

void hearing::decide_all(double risk) {
    for (auto& row : findings) {
        decide(row, risk);
        if (!row.judged) continue;

        if (!outvoted_.contains(row.key) || has_regressed(row)) continue;
        row.outcome = verdict::unsure;
        row.is_worrying = true;
        row.add_note(
            "the latest run is worse than the new side's others; --latest judges it alone");
    }
    std::erase_if(findings, [](finding const& row) {
        return row.matters_as == role::backstop && row.outcome != verdict::regression;
    });
    for (auto& row : findings) {
        // Where a change is too small to be sure of, what it is made of helps to decide.
        if (has_moved(row) || (row.outcome == verdict::unsure &&
                               std::abs(ratio_of(row).value_or(1) - 1) > options_->min_change))
            find_causes(row, good_before_, good_after_);
    }
}

std::vector<result_pair> hearing::pairs() const {
    std::vector<result_pair> all{pair_};
    for (auto const* const run : good_before_) {
        if (run != pair_.before) all.push_back({run, pair_.after, pair_.qualifier});
    }
    for (auto const* const run : good_after_) {
        if (run != pair_.after) all.push_back({pair_.before, run, pair_.qualifier});
    }
    return all;
}

} // namespace runsheet::detail::analyzer
