#pragma once

// How much faster each variant is than its baseline, by rounds that ran back to back.

#include <runsheet/results/table_row.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/terminal/scaled.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail {

inline constexpr std::string_view speedup_legend =
    "A speedup is the baseline's time over this one's, in rounds that ran back to back, with its "
    "99% interval. A larger --time-budget narrows that.\n";

inline std::string ratio_text(double ratio) {
    return ratio < 0.1 ? three_digits(ratio) : with_decimals(ratio, 3);
}

/// One for each turn in which both have a time. The machine's drift cancels in each.
inline std::vector<double> ratios_by_turn(result const& baseline, result const& variant) {
    std::vector<double> ratios;
    auto const theirs = times_by_round(baseline), ours = times_by_round(variant);
    for (std::size_t own = 0; own < ours.size(); ++own) {
        auto const turn = variant.rounds[own].turn;
        for (std::size_t other = 0; turn && other < theirs.size(); ++other) {
            if (baseline.rounds[other].turn != turn) continue;
            auto const before = median(theirs[other]), after = median(ours[own]);
            if (before && after > 0) ratios.push_back(*before / *after);
        }
    }
    return ratios;
}

/// `baseline` is null if it was not run.
inline std::string speedup_text(result const* baseline, result const& variant, table_row& row) {
    if (baseline == &variant) return "baseline";
    auto const ratios = baseline != nullptr && baseline->how == status::ok
                            ? ratios_by_turn(*baseline, variant)
                            : std::vector<double>{};
    if (ratios.empty()) {
        row.notes.emplace_back(
            "no speedup: the baseline was not run, did not end well, or did not run beside it");
        return "-";
    }
    std::string text = concat({ratio_text(median(ratios).value_or(0)), "×"});
    if (auto const bounds = median_interval(ratios, 0.01)) {
        append(text, {" (", ratio_text(bounds->first), " to ", ratio_text(bounds->second), ")"});
    } else {
        row.notes.emplace_back("a speedup needs 8 rounds for an interval, each back to back with "
                               "the baseline's; give more --processes");
    }
    return text;
}

} // namespace runsheet::detail
