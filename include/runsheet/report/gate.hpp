#pragma once
// From findings to the table, the summary and the exit status that `compare` and `ab` share.
#include <runsheet/format/lists.hpp>
#include <runsheet/report/finding.hpp>
#include <runsheet/report/table.hpp>
#include <runsheet/report/timings.hpp>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace runsheet::detail::report {

inline constexpr int exit_passed = 0;
inline constexpr int exit_regressed = 1;
inline constexpr int exit_unusable = 2;

inline std::optional<double> ratio_of(finding const& each) {
    if (each.outcome == verdict::not_comparable || !(each.old_value > 0) || !each.new_value)
        return each.change ? std::optional{std::exp(each.change->centre)} : std::nullopt;
    return *each.new_value / *each.old_value;
}

inline entries finding_row(finding const& each, cell outcome) {
    auto const bound = [&](double side) {
        return each.change && each.reach
                   ? real_cell(std::exp(each.change->centre + side * *each.reach))
                   : cell{};
    };
    bool const names_kernels = !each.kernels.empty() && has_moved(each);
    return {{"id", each.id},
            {"key", text_cell(each.key)},
            {"old", real_cell(each.old_value), each.unit},
            {"new", real_cell(each.new_value), each.unit},
            {"ratio", real_cell(ratio_of(each)), "ratio"},
            {"ratio_low", bound(-1), "ratio"},
            {"ratio_high", bound(1), "ratio"},
            {"verdict", std::move(outcome)},
            {"note",
             text_cell(each.note +
                       (!names_kernels ? "" : (each.note.empty() ? "" : "; ") + each.kernels)),
             "note"}};
}

/// A row for each key, over the experiments that have a ratio for it.
inline void add_geomeans(table& rows, std::vector<finding> const& findings, double risk) {
    std::map<std::string, std::vector<finding const*>, std::greater<>> by_key;
    for (auto const& each : findings) {
        if (each.change) by_key[each.key].push_back(&each);
    }
    for (auto const& [key, members] : by_key) {
        std::vector<estimate> changes;
        for (auto const* const each : members) changes.push_back(each->change.value());
        estimate const mean = average(changes);
        rows.add(finding_row(
            {.id = "GEOMEAN",
             .note = "of " + std::to_string(changes.size()) + " in common",
             .key = key,
             .change = mean,
             .reach = members.size() == 1 ? members.front()->reach : margin(mean, risk)},
            {}));
    }
}

inline bool is_equal_count(finding const& each) {
    return !each.change && each.outcome == verdict::unchanged;
}

inline std::string method_note(std::vector<finding> const& findings, gate_options const& options) {
    auto const intervals =
        std::ranges::count_if(findings, [](auto const& each) { return each.reach.has_value(); });
    if (intervals == 0) return "A ratio is new over old.";
    return "A ratio is new over old. A change counts past " + percent(options.min_change) +
           " if its interval leaves out 1; " +
           (intervals == 1 ? "the interval holds"
                           : "the " + std::to_string(intervals) + " intervals hold together") +
           " with " + percent(1 - options.risk) + " confidence.";
}

/// What fails the gate comes first.
inline answer conclude(std::vector<finding> const& found, std::vector<std::string> notes,
                       gate_options const& options) {
    auto const fails = [](finding const& each) {
        return each.outcome == verdict::regression || each.outcome == verdict::newly_failing;
    };
    std::vector<finding> findings;
    std::ranges::copy_if(found, std::back_inserter(findings), fails);
    std::ranges::remove_copy_if(found, std::back_inserter(findings), fails);
    answer made{.notes = std::move(notes)};
    table& rows = made.tables.emplace_back();
    std::map<verdict, std::size_t> counts;
    std::size_t equal = 0;
    std::size_t unrepeated = 0;
    for (auto const& each : findings) {
        if (is_equal_count(each) && options.keys.empty()) {
            ++equal;
            continue;
        }
        ++counts[each.outcome];
        if (each.change && !each.reach) ++unrepeated;
        rows.add(finding_row(each, verdict_name(each.outcome)));
    }
    add_geomeans(rows, findings, options.risk);

    if (std::ranges::any_of(findings, [](auto const& each) {
            return each.key == gpu_key && has_moved(each) && each.kernels.empty();
        }))
        made.notes.emplace_back("To see which kernels moved, run both sides with --profile-kernels "
                                "and give their folders.");
    if (unrepeated != 0) {
        made.notes.push_back("warning: " + std::to_string(unrepeated) +
                             " of the ratios have a side with only one value, so their noise is "
                             "unknown and taken to be at least " +
                             percent(options.assumed_noise) + "; see --assume-noise");
    }
    auto const any = [&](std::initializer_list<verdict> kinds) {
        return std::ranges::any_of(kinds, [&](verdict each) { return counts.contains(each); });
    };
    bool const compared =
        any({verdict::regression, verdict::improvement, verdict::unchanged, verdict::unsure}) ||
        (equal != 0 && is_ignored(wall_key, options));
    bool const regressed = any({verdict::regression, verdict::newly_failing});
    bool const failed =
        regressed || (options.strict && compared &&
                      any({verdict::unsure, verdict::not_comparable, verdict::missing}));
    made.exit_status = failed ? exit_regressed : compared ? exit_passed : exit_unusable;
    if (std::ranges::any_of(findings, [](auto const& each) { return each.change.has_value(); }))
        made.notes.push_back(method_note(findings, options));
    std::vector<std::string> parts;
    parts.reserve(counts.size() + 1);
    for (auto const& [outcome, count] : counts)
        parts.push_back(std::to_string(count) + ' ' + verdict_name(outcome));
    if (equal != 0)
        parts.push_back(std::to_string(equal) + (equal == 1 ? " count" : " counts") + " equal");
    made.notes.push_back(
        (regressed  ? "FAILED: "
         : failed   ? "FAILED, as --strict allows nothing unsure, missing or not comparable: "
         : compared ? "No regression was found: "
                    : "Nothing could be compared: ") +
        joined(parts) + '.');
    return made;
}

} // namespace runsheet::detail::report
