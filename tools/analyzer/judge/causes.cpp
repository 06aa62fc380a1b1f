#include "judge/causes.hpp"

#include "judge/callers.hpp"
#include "model/costs.hpp"
#include "model/figure.hpp"

#include <runsheet/format/lists.hpp>
#include <runsheet/terminal/scaled.hpp>

#include <range/v3/view/reverse.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

/// One way to divide up a figure.
struct breakdown {
    std::vector<cost_part> result::* parts;
    double cost_part::* measure;
    std::string noun;
    std::string flag;
};

/// A kernel, operator or function, and the library call within it; that is empty for the whole of
/// it.
using cost_site = std::pair<std::string, std::string>;

/// The median cost of each site, over those of the results that have parts.
std::map<cost_site, double> costs_by_place(result_list const& side, breakdown const& by) {
    std::map<cost_site, std::vector<double>> all;
    std::size_t count = 0;
    for (auto const* const measured : side) {
        if ((measured->*by.parts).empty()) continue;
        ++count;
        auto const add = [&](cost_site const& where, double cost) {
            all[where].resize(count);
            all[where].back() += cost;
        };
        for (auto const& part : measured->*by.parts) {
            add({part.name, ""}, part.*by.measure);
            if (!part.library_call.empty()) add({part.name, part.library_call}, part.*by.measure);
        }
    }
    std::map<cost_site, double> medians;
    for (auto& [where, costs] : all) {
        costs.resize(count);
        medians[where] = summarise(costs).median.value_or(0);
    }
    return medians;
}

/// Names the library call that makes up the most of a function's change, if that is a third of it.
std::string main_call(std::map<cost_site, double> const& changes, cost_site const& whole) {
    std::pair<double, std::string> most{1.0 / 3, ""};
    for (auto at = changes.upper_bound(whole);
         at != changes.end() && at->first.first == whole.first; ++at)
        most = std::max(most, {at->second / changes.at(whole), at->first.second});
    if (most.second.empty()) return {};
    return (most.first > 0.8 ? " (in " : " (partly in ") + short_name(most.second) + ')';
}

/// The part of each change that the machine's speed does not explain. That moves all operators by
/// about one factor, and each by a tenth of its time more, so a large one would always move most.
std::map<cost_site, double> beyond_drift(std::map<cost_site, double> const& older,
                                         std::map<cost_site, double> changes) {
    double total = 0;
    for (auto const& [where, cost] : older) total += cost;
    std::vector<double> shares;
    for (auto const& [where, cost] : older) {
        if (cost > total / 200) shares.push_back(changes.at(where) / cost);
    }
    double const drift = shares.size() < 5 ? 0 : summarise(shares).median.value_or(0);
    for (auto const& [where, cost] : older) {
        double& change = changes.at(where);
        change -= std::clamp(change, std::min(0.0, drift * cost) - cost / 10,
                             std::max(0.0, drift * cost) + cost / 10);
    }
    return changes;
}

/// Such as `gemm +1.2 ms, relu +40 µs (new)`: those with a tenth or more of the greatest change.
/// Those that moved the way of the whole come first, but after operators that drift does not
/// explain. A function's change is a share of the old side's whole cost. Empty unless both sides
/// have parts.
std::string parts_that_moved(double moved, result_list const& before, result_list const& after,
                             breakdown const& by) {
    auto const older = costs_by_place(before, by);
    auto const newer = costs_by_place(after, by);
    if (older.empty() || newer.empty()) return {};
    std::map<cost_site, double> changes = newer;
    double old_total = 0;
    for (auto const& [where, cost] : older) {
        changes[where] -= cost;
        old_total += where.second.empty() ? cost : 0;
    }
    bool const is_time = by.parts != &result::stacks;
    double whole = 0;
    double greatest = 0;
    for (auto const& [where, change] : changes) {
        if (!where.second.empty()) continue;
        whole += change;
        greatest = std::max(greatest, std::abs(change));
    }
    if (!is_time && whole * moved < 0 && std::abs(whole) > old_total / 2000) {
        return "the counted work " + std::string{whole > 0 ? "rose" : "fell"} + " by " +
               rough_percent(std::abs(whole) / old_total) + ", so no function explains this";
    }
    // Kernels that overlap more can each take longer, in less time.
    if (is_time) whole = moved;
    auto own = by.parts == &result::operators ? beyond_drift(older, changes) : decltype(changes){};
    double own_whole = 0;
    for (auto const& [where, change] : own) own_whole += change;
    std::multimap<std::tuple<double, bool, double>, std::string, std::greater<>> moves;
    for (auto const& [where, change] : changes) {
        double const size = std::abs(change);
        if (!where.second.empty() || size <= (is_time ? 0 : old_total / 2000)) continue;
        if (size < greatest / 10) continue;
        moves.emplace(std::tuple{std::max(own_whole < 0 ? -own[where] : own[where], 0.0),
                                 (change > 0) == (whole >= 0), size},
                      short_name(where.first) + (change > 0 ? " +" : " -") +
                          (is_time ? scaled(size, "s") : rough_percent(size / old_total)) +
                          (!older.contains(where)   ? " (new)"
                           : !newer.contains(where) ? " (gone)"
                                                    : main_call(changes, where)));
    }
    std::vector<std::string> named;
    named.reserve(moves.size());
    for (auto const& [order, text] : moves) named.push_back(text);
    return named.empty() ? "no " + by.noun + (is_time ? "'s time moved" : "'s work moved")
                         : first_few(named);
}

/// The first figure for one iteration that the pass of allocations shows a change in.
std::string change_in_allocations(result_list const& before, result_list const& after) {
    auto const text = [](metric const& key) {
        auto const mean = summary_of(key).mean;
        return mean ? scaled(*mean, key.unit) : "";
    };
    for (auto const* const measured : after | ranges::views::reverse) {
        for (auto const& key : measured->metrics) {
            if (key.pass != name_of(pass::allocations) || key.combines_as != kind::gauge) continue;
            metric const* const older = key_among(before, key.key);
            if (older == nullptr || older->pass != key.pass) continue;
            std::string const one = text(*older), other = text(*key_among(after, key.key));
            if (!one.empty() && !other.empty() && one != other)
                return (key.unit.empty() ? "allocations " : "allocated ") + one + " to " + other;
        }
    }
    return {};
}

std::optional<breakdown> breakdown_of(std::string const& name, result_list const& side) {
    metric const* const key = key_among(side, name);
    if (key == nullptr) return std::nullopt;
    if (has(key->traits, trait::sums_kernels))
        return breakdown{&result::kernels, &cost_part::cost, "kernel", "--profile-kernels"};
    bool const counts = key->pass == name_of(pass::instructions);
    bool const is_operators_time = key->key == operators_key;
    if (!counts && name != side.back()->time_key && name != cpu_key && !is_operators_time)
        return std::nullopt;
    bool const runs_pytorch =
        !side.back()->operators.empty() || !is_null(value_in(side.back()->labels, "torch"));
    if (!counts && runs_pytorch)
        return breakdown{&result::operators, &cost_part::cost, "operator", "--profile-ops"};
    return breakdown{&result::stacks, counts ? &cost_part::instructions : &cost_part::cost,
                     "function", "--profile-functions"};
}

/// Medians keep one stall from taking the blame, and means see a part that runs in few samples.
/// Means count if their changes add up to `moved` with under half the miss.
breakdown nearest_to(double moved, result_list const& before, result_list const& after,
                     breakdown by_median) {
    if (by_median.parts == &result::stacks) return by_median;
    breakdown by_mean = by_median;
    by_mean.measure = &cost_part::mean_cost;
    auto const miss = [&](breakdown const& by) {
        double left = moved;
        for (auto const& [where, cost] : costs_by_place(after, by)) left -= cost;
        for (auto const& [where, cost] : costs_by_place(before, by)) left += cost;
        return std::abs(left);
    };
    return 2 * miss(by_mean) < miss(by_median) ? by_mean : by_median;
}

/// For a count of Python's calls, and for a time where nothing else divides it up. Empty unless
/// both sides counted.
std::string change_in_callers(std::string const& name, result_list const& before,
                              result_list const& after) {
    auto const counted = [](result_list const& side) {
        auto const found = std::find_if(side.rbegin(), side.rend(),
                                        [](result const* run) { return run->stacks_count_calls; });
        return found != side.rend() ? *found : nullptr;
    };
    result const *const older = counted(before), *const newer = counted(after);
    if (older == nullptr || newer == nullptr) return {};
    figure const named = figure_named(name, *newer);
    if (named.key == nullptr) return {};
    bool const is_of_first_call =
        named.part != figure_part::samples || has(named.key->traits, trait::always_compared);
    auto const callers = is_of_first_call ? &result::first_call_callers : &result::callers;
    bool const is_time = is_host_time(*named.key) && (is_of_first_call || newer->operators.empty());
    if ((!is_time && !named.key->is_in(pass::calls)) || (older->*callers).empty() ||
        (newer->*callers).empty())
        return {};
    return caller_changes{older->*callers, newer->*callers}.text();
}

} // namespace

void find_causes(finding& row, result_list const& before, result_list const& after) {
    if (auto const callers = change_in_callers(row.key, before, after); !callers.empty())
        return row.add_note(callers);
    auto const by = breakdown_of(row.key, after);
    if (!by) return;
    double const moved = row.new_value.value_or(0) - row.old_value.value_or(0);
    std::string const causes =
        parts_that_moved(moved, before, after, nearest_to(moved, before, after, *by));
    row.add_note(causes);
    if (causes.empty() && after.back()->from == tool::runsheet && !after.back()->rounds.empty()) {
        row.advice = "To see which " + by->noun + "s moved, run both sides with " + by->flag +
                     "; ab takes it after --, and compare then needs their folders.";
    }
    if (by->parts == &result::stacks) row.add_note(change_in_allocations(before, after));
}

} // namespace runsheet::detail::analyzer
