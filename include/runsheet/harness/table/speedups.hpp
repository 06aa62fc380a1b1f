#pragma once

// How much faster each variant is than its baseline, by rounds that took turns.

#include <runsheet/judge/judge.hpp>
#include <runsheet/results/table_row.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/terminal/scaled.hpp>

#include <cmath>
#include <optional>
#include <string>

namespace runsheet::detail {

inline std::string ratio_text(double ratio) {
    return ratio < 0.1 ? three_digits(ratio) : with_decimals(ratio, 3);
}

/// Empty unless both have a time. `least` is the smallest change that counts.
inline std::optional<judgement> judge_variant(result const& baseline, result const& variant,
                                              double least = judging_rules{}.least) {
    draws const theirs = baseline.how == status::ok ? time_draws(baseline) : draws{};
    draws const ours = time_draws(variant);
    if (theirs.empty() || ours.empty()) return std::nullopt;
    bool const is_on_host = is_host_time(*clock_of(variant));
    return judge(theirs, ours,
                 {.least = least,
                  .risk = speedup_risk,
                  .assumed_noise = usual_noise(*clock_of(variant), theirs, ours),
                  .link = is_on_host ? speed_link::raises : speed_link::none});
}

/// With its interval.
inline std::string speedup_text(judgement const& found) {
    if (!found.middle.scale.is_ratio) return "-";
    auto const gain = [](double change) { return ratio_text(std::exp(-change)); };
    return concat({gain(found.middle.change.centre), "× (", gain(found.bounds.high), " to ",
                   gain(found.bounds.low), ")"});
}

/// `baseline` is null if it was not run.
inline std::string speedup_text(result const* baseline, result const& variant, table_row& row) {
    if (baseline == &variant) return "baseline";
    auto const found = baseline != nullptr ? judge_variant(*baseline, variant) : std::nullopt;
    if (!found) {
        row.notes.emplace_back("no speedup: the baseline was not run, or did not end well");
        return "-";
    }
    if (found->shared_calls != 0)
        row.notes.emplace_back("the speedup is over the calls that both variants made");
    return speedup_text(*found);
}

} // namespace runsheet::detail
