#include "judge/judge.hpp"

#include "model/names.hpp"

#include <runsheet/terminal/scaled.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

/// The mean of all calls may move by this much beside a steady middle, as it does on any machine.
constexpr double usual_stalls = 0.10;
/// A count that is known to this much in an iteration has had enough calls to be called unchanged.
constexpr double fine_resolution = 0.01;

/// A pattern may name the row, its key, that key's counter, or the labelled values that it is one
/// of.
bool is_named_by(std::string const& pattern, std::string const& name, metric const& key) {
    auto const matches = [&](std::string const& spelling) {
        return name_matches(pattern, spelling) ||
               name_matches(per_iteration_name(pattern), spelling);
    };
    return matches(name) || matches(key.key) ||
           (!key.labelled.empty() && matches(per_iteration_name(key.labelled)));
}

/// How much of a rise and of a fall in the key the machine's drift could explain.
struct allowance {
    double rise = 0;
    double fall = 0;
};

allowance drift_allowance(finding const& row, evidence const& measured) {
    double const slower = row.follows_cpu_speed && measured.drift ? measured.drift->centre : 0;
    if (row.is_count) return {std::abs(slower), std::abs(slower)};
    double const rise = row.unit == "s" ? slower : -slower;
    return {std::max(rise, 0.0), std::max(-rise, 0.0)};
}

bool may_be_rounding(finding const& row, shift const& figure) {
    return std::abs(figure.new_value - figure.old_value) < row.resolution;
}

/// A change of this share of the old value, on the figure's scale.
double on_scale(shift const& figure, double share) {
    return figure.is_ratio ? std::log1p(share) : share / (1 + share);
}

/// What one figure says, taken alone.
struct assessment {
    shift const* of;
    verdict outcome;
    interval bounds;
    double needed;     ///< The smallest change for the worse that would have counted.
    bool blames_drift; ///< But for the drift, it would have counted.
};

assessment assess(finding const& row, shift const& figure, allowance drift, double risk,
                  gate_options const& options) {
    double const change = figure.change.centre;
    double const size = std::abs(change);
    double const least = on_scale(figure, options.min_change);
    double const scatter = margin(figure.change, risk).value_or(0);
    double const noise =
        scatter + (figure.is_repeated ? 0 : on_scale(figure, options.assumed_noise));
    auto const needed = [&](bool rose) {
        return std::max(least, noise) + (rose ? drift.rise : drift.fall);
    };
    assessment found{&figure,
                     verdict::unsure,
                     {change - noise - drift.rise, change + noise + drift.fall},
                     needed(row.better != direction::higher),
                     size > std::max(least, noise)};
    bool const is_rounding = may_be_rounding(row, figure) && row.resolution < fine_resolution;
    if (!is_rounding && size > needed(change > 0)) {
        if (!may_be_rounding(row, figure)) found.outcome = verdict_of_move(row, change > 0);
        found.blames_drift = false;
    } else if (is_rounding || (size <= least && size + scatter <= 2 * least)) {
        found.outcome = verdict::unchanged;
        found.bounds = {change - noise, change + noise};
    }
    return found;
}

std::string drift_text(estimate const& drift) {
    return "the machine was " + rough_percent(std::expm1(std::abs(drift.centre))) +
           (drift.centre > 0 ? " slower" : " faster") + " for the new side";
}

/// Why a verdict of `unchanged` or `improvement` cannot stand; empty if it can.
std::string why_unsure_after_all(finding const& row, evidence const& measured, double risk,
                                 gate_options const& options) {
    shift const& overall = measured.overall;
    bool const rose = overall.change.centre > 0;
    bool const has_strayed = !may_be_rounding(row, overall) &&
                             std::abs(overall.change.centre) >
                                 on_scale(overall, std::max(usual_stalls, 2 * options.min_change));
    if (has_strayed &&
        (row.outcome == verdict::unchanged || verdict_of_move(row, rose) == verdict::regression)) {
        return std::string{measured.is_tail ? "over all rounds it " : "the mean of all calls "} +
               (rose ? "rose" : "fell") + " from " + scaled(overall.old_value, row.unit) + " to " +
               scaled(overall.new_value, row.unit);
    }
    if (row.outcome != verdict::unchanged) return {};
    if (row.follows_cpu_speed && !row.is_count && measured.drift) {
        auto const reach = margin(*measured.drift, risk);
        if (reach && std::abs(measured.drift->centre) > *reach + 2 * std::log1p(options.min_change))
            return drift_text(*measured.drift);
    }
    return row.why_unsure;
}

} // namespace

finding finding_for(std::string id, std::string const& name, metric const* before,
                    metric const* after, given_directions const& directions) {
    finding row{.id = std::move(id), .outcome = verdict::not_comparable, .key = name};
    if (before == nullptr && after == nullptr) return row;
    metric const& older = *(before != nullptr ? before : after);
    metric const& newer = *(after != nullptr ? after : before);
    row.unit = newer.unit;
    row.stored_key = newer.total.empty() ? newer.key : newer.total;
    row.labelled = newer.labelled;
    row.is_per_iteration = name == per_iteration_name(row.stored_key);
    row.is_device_time = has(newer.traits, trait::device_time);
    row.follows_cpu_speed =
        newer.is_untraced() && !row.is_device_time && (row.unit == "s" || row.unit.ends_with("/s"));
    row.better = newer.better();
    row.direction_is_guessed = newer.direction_is_guessed;
    for (auto const& [patterns, better] : {std::pair{&directions.higher, direction::higher},
                                           {&directions.lower, direction::lower}}) {
        for (auto const& pattern : *patterns) {
            if (!is_named_by(pattern, name, newer)) continue;
            row.better = better;
            row.direction_is_guessed = false;
        }
    }
    if (auto const was = older.is_all_zero(), is = newer.is_all_zero(); was && is)
        row.forced_move = move_forced_by(newer.traits, *was, *is);
    return row;
}

std::optional<verdict> move_forced_by(trait traits, bool was_all_zero, bool is_all_zero) {
    if (!has(traits, trait::zero_is_worst) || was_all_zero == is_all_zero) return std::nullopt;
    return is_all_zero ? verdict::regression : verdict::improvement;
}

verdict verdict_of_move(finding const& moved, bool rose) {
    // Doing the work anew in every iteration, as a recompile does, is no gain over not doing it.
    if (moved.forced_move && !(rose && moved.is_per_iteration)) return *moved.forced_move;
    if (!moved.better || moved.direction_is_guessed) return verdict::changed;
    return rose == (moved.better == direction::higher) ? verdict::improvement : verdict::regression;
}

void judge(finding& row, double risk, gate_options const& options) {
    evidence const& measured = row.measured.value();
    allowance const drift = drift_allowance(row, measured);
    if (measured.mean) risk /= 2; // Either figure can raise a false alarm.
    assessment deciding = assess(row, measured.middle, drift, risk, options);
    if (measured.mean) {
        auto const weight = [](verdict outcome) {
            if (outcome == verdict::regression) return 2;
            return outcome == verdict::improvement || outcome == verdict::changed ? 1 : 0;
        };
        assessment const by_mean = assess(row, *measured.mean, drift, risk, options);
        if (weight(by_mean.outcome) > weight(deciding.outcome)) {
            deciding = by_mean;
            row.causes = row.causes_of_mean;
            row.add_note("by the mean, which takes in stalls");
        }
    }
    row.visible = std::expm1(deciding.needed);
    row.outcome = deciding.outcome;
    row.old_value = deciding.of->old_value;
    row.new_value = deciding.of->new_value;
    // Two or three draws can give an interval of many powers of ten, which says nothing.
    // Nor does that of a rare count, whose difference is only where its processes stopped.
    if (deciding.of->is_repeated && deciding.of->is_ratio && !may_be_rounding(row, *deciding.of) &&
        deciding.bounds.high - deciding.bounds.low < std::log(1e6))
        row.bounds = deciding.bounds;
    if (!deciding.of->is_repeated) row.add_note("a side has one process");

    if (row.outcome == verdict::unsure && deciding.blames_drift && measured.drift)
        row.add_note(drift_text(*measured.drift));
    if (row.outcome != verdict::unchanged && row.outcome != verdict::improvement) return;
    if (auto const reason = why_unsure_after_all(row, measured, risk, options); !reason.empty()) {
        row.outcome = verdict::unsure;
        row.add_note(reason);
    }
}

} // namespace runsheet::detail::analyzer
