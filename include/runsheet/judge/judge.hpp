#pragma once

// The one judge. Every command only chooses the draws and the rules that it hands over.
// docs/method.md says the same in words.

#include <runsheet/judge/drift.hpp>
#include <runsheet/judge/shared_calls.hpp>
#include <runsheet/judge/shift.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

namespace runsheet::detail {

/// How far a host's time differs between two processes of unchanged code, as a share.
inline constexpr double host_time_noise = 0.6;
/// The same on a crowded machine, where programs also share cores and caches.
inline constexpr double crowded_time_noise = 1;
/// The same for a device's time, and for what is no time.
inline constexpr double other_noise = 0.1;

/// Of each speedup. A run prints one before it knows how many there will be.
inline constexpr double speedup_risk = 0.01;

/// Whether it is a time that the host's speed decides, or a rate by one.
inline bool is_host_time(metric const& key) {
    return (key.unit == "s" || key.unit.ends_with("/s")) && !key.is_in(pass::traced) &&
           !has(key.traits, trait::device_time) && !has(key.traits, trait::sums_kernels);
}

/// Whether most of its processes may have waited for a CPU: for over `kept` of the figure, or for
/// over `in_all` of the wall time that the figure was made from.
inline bool has_waited(draws const& side, double kept, double in_all) {
    return std::ranges::count_if(
               side, [&](draw const& one) { return one.wait > kept || one.waited > in_all; }) *
               2 >
           std::ssize(side);
}

/// What is assumed of one process, unless the user knows better.
inline double usual_noise(metric const& key, draws const& before, draws const& after) {
    constexpr double crowded = 0.005;
    if (!is_host_time(key)) return other_noise;
    return has_waited(before, crowded, crowded) || has_waited(after, crowded, crowded)
               ? crowded_time_noise
               : host_time_noise;
}

/// Sizes are shares of the old value, so 0.03 is 3%.
struct judging_rules {
    double least = 0.03; ///< The smallest change that counts.
    double risk = 0.05;  ///< Of a false alarm.
    double assumed_noise = host_time_noise;
    speed_link link = speed_link::raises;
    bool is_peak = false;
    bool are_two_hosts = false; ///< Each is then one draw, however many processes it ran.
    double resolution = 0;      ///< In the figure's unit. A smaller difference may be rounding.
    double negligible = 0;      ///< Likewise. A smaller difference is no change.
};

enum class movement : std::uint8_t { rose, fell, stayed, unsure };

/// What kept the judge from being sure. `strays` are the few processes that the middle leaves out.
enum class doubt : std::uint8_t { none, noise, rounding, drift, strays };

/// From `low` to `high`, on the scale of a shift.
struct change_range {
    double low = 0;
    double high = 0;
};

/// A figure that looks so much worse must not pass undecided.
inline constexpr double large_change = 0.25;

/// All that the judge says of one figure.
struct judgement {
    shift middle;
    movement moved = movement::unsure;
    doubt why = doubt::noise;
    change_range bounds{};
    /// The change as it was measured, without the machine's drift, and over all processes.
    change_range looks{};
    double drift = 0;       ///< The logarithm of how much slower the machine was for the new side.
    double parting = 0;     ///< And of how much farther apart its CPUs were.
    double old_overall = 0; ///< The mean of all draws, or a peak's greatest. So is the next.
    double new_overall = 0;
    double shared_calls = 0; ///< Unless 0, it rests on only so many calls of each process.

    /// Whether it is undecided, and may well have got much worse by rising, or else by falling.
    [[nodiscard]] bool is_alarming(bool by_rising, double least) const {
        return moved == movement::unsure && why != doubt::rounding &&
               ((by_rising ? looks.high : -looks.low) >=
                    middle.scale.size_of(std::max(large_change, least)) ||
                (by_rising ? bounds.high : -bounds.low) >=
                    middle.scale.size_of(std::max(1.0, 2 * least)));
    }
};

/// The mean of all draws may move by this much beside a steady middle, as it does on any machine.
inline constexpr double usual_strays = 0.1;

/// Returns how that figure changed, on its own scale; 0 where that may be rounding.
inline double find_overall(judgement& found, draws const& before, draws const& after,
                           judging_rules const& rules) {
    auto const overall = [&](draws const& side) {
        auto const values = values_of(side);
        return rules.is_peak ? std::ranges::max(values) : mean(values).value_or(0);
    };
    double const older = found.old_overall = overall(before);
    double const newer = found.new_overall = overall(after);
    auto const scale = change_scale::between(older, newer, found.middle.scale.is_ratio);
    return std::abs(newer - older) < rules.resolution
               ? 0
               : scale.place_of(newer) - scale.place_of(older);
}

/// Scatter that follows the machine's speed from round to round is drift, which is allowed for
/// apart. `slower` is what the drift between the sides would add to a figure that follows it.
inline double noise_in(shift const& middle, draws const& before, draws const& after, double slower,
                       judging_rules const& rules) {
    double noise = middle.noise(rules.risk, rules.assumed_noise);
    bool const follows = middle.scale.is_ratio && middle.pairs == 0 &&
                         (rules.link == speed_link::raises || rules.link == speed_link::lowers);
    if (auto const steadied =
            follows ? shift_at_one_speed(before, after, rules.link == speed_link::raises ? 1 : -1)
                    : std::nullopt) {
        noise =
            std::min(noise, steadied->noise(rules.risk / 2, rules.assumed_noise) +
                                std::abs(steadied->change.centre + slower - middle.change.centre));
    }
    return std::max(noise, rules.are_two_hosts ? middle.scale.size_of(rules.assumed_noise) : 0);
}

[[gnu::noinline]] inline judgement judge_all_calls(draws const& before, draws const& after,
                                                   judging_rules const& rules) {
    judgement found{{before, after}};
    shift const& middle = found.middle;
    double const change = middle.change.centre, size = std::abs(change);
    double const least = middle.scale.size_of(rules.least);
    // Draws that took turns met one machine.
    bool const may_drift = rules.link != speed_link::none && middle.pairs == 0;
    estimate const drift = may_drift ? drift_between(before, after, &draw::slowness) : estimate{};
    found.drift = drift.centre;
    found.parting =
        may_drift && rules.link != speed_link::either ? parting_between(before, after) : 0;
    double const slower = rules.link == speed_link::lowers ? -drift.centre : drift.centre;
    double const noise = noise_in(middle, before, after, slower, rules);
    // The two add up and never cancel, since a body may feel only one. One that only passes data
    // between threads feels all of the parting.
    auto const drifts = drift_allowance::of(found.drift, rules.link);
    auto const parts = drift_allowance::of(found.parting, rules.link);
    // The noise that is assumed of a lone process has some drift in it already.
    auto const with_drift = [&](double explained) {
        return middle.has_lone_side() ? std::hypot(noise, drift_reach * explained)
                                      : noise + drift_reach * explained;
    };
    found.bounds = {change - parts.up - with_drift(drifts.up),
                    change + parts.down + with_drift(drifts.down)};

    double const overall = find_overall(found, before, after, rules);
    double const strays = middle.scale.size_of(std::max(usual_strays, 2 * rules.least));
    found.looks = {std::min(change - parts.up - drifts.up, overall),
                   std::max(change + parts.down + drifts.down, overall)};

    auto const conclude = [&](movement moved, bool have_strayed, bool has_drifted) {
        found.why = have_strayed ? doubt::strays : has_drifted ? doubt::drift : doubt::none;
        if (found.why == doubt::none) found.moved = moved;
    };
    double const apart = std::abs(middle.new_value - middle.old_value);
    if (apart < rules.negligible || (size <= least && size + noise <= 2 * least)) {
        // A faster machine could hide slower code.
        auto const unknown = margin(drift, rules.risk);
        bool const has_drifted =
            (unknown && std::abs(drift.centre) > *unknown + 2 * least) || found.parting != 0;
        conclude(movement::stayed, std::abs(overall) > strays,
                 has_drifted && apart >= rules.negligible && rules.link != speed_link::either);
        if (found.why == doubt::none) found.bounds = {change - noise, change + noise};
    } else if (apart < rules.resolution) {
        found.why = doubt::rounding;
    } else if (size > std::max(least, noise)) {
        double const explained = change > 0 ? drifts.up : drifts.down;
        conclude(change > 0 ? movement::rose : movement::fell,
                 (change > 0 ? -overall : overall) > strays,
                 size - (change > 0 ? parts.up : parts.down) <=
                     std::max(least + drift_reach * explained, with_drift(explained)));
    }
    return found;
}

/// Both sides have draws. The verdict rests on the calls that both made, where those say otherwise.
inline judgement judge(draws const& before, draws const& after, judging_rules const& rules) {
    judgement const whole = judge_all_calls(before, after, rules);
    double const reach = std::min(reach_of(before), reach_of(after));
    if (reach == 0) return whole;
    // A stall in the sample that straddles the reach may lie on either side of it.
    auto const within = [&](double rounding) {
        return judge_all_calls(cut_short(before, reach, rounding),
                               cut_short(after, reach, rounding), rules);
    };
    judgement const inner = within(-1), outer = within(1);
    judgement shared =
        std::abs(inner.middle.change.centre) < std::abs(outer.middle.change.centre) ? inner : outer;
    shared.shared_calls = reach;
    double const change = whole.middle.change.centre;
    bool const says_otherwise = shared.moved != whole.moved && (change < shared.bounds.low - 0.01 ||
                                                                change > shared.bounds.high + 0.01);
    if (shared.moved == movement::stayed) {
        // A stall's share of the time follows the very call at which each side began and ended.
        shared.moved = movement::unsure;
        shared.why = doubt::rounding;
    }
    return says_otherwise ? shared : whole;
}

} // namespace runsheet::detail
