#include "judge/examine.hpp"

#include "judge/conditions.hpp"
#include "model/names.hpp"

#include <runsheet/terminal/scaled.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

/// A count that is known to this much in an iteration has had enough calls to be called unchanged.
constexpr double fine_resolution = 0.01;
/// A gate on instructions fails for a time that surely rose by this much.
constexpr double backstop_change = 0.5;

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

/// One side may lack the key.
finding blank_finding(std::string const& id, wanted_figure const& wanted, level const& before,
                      level const& after, given_directions const& directions) {
    level const& newer = after.key != nullptr ? after : before;
    metric const& key = *newer.key;
    finding row{.id = id,
                .outcome = verdict::not_comparable,
                .key = wanted.name,
                .unit = key.unit,
                .old_value = before.value(),
                .new_value = after.value(),
                .matters_as = wanted.matters_as,
                .asked_as = wanted.asked_as,
                .labelled = key.labelled,
                .is_per_iteration = newer.is_sum && newer.part == figure_part::samples,
                .better = key.better(),
                .direction_is_guessed = key.direction_is_guessed,
                .is_count = newer.is_count && (before.key == nullptr || before.is_count),
                .is_counted_apart = key.is_counted_apart()};
    for (auto const& [patterns, better] : {std::pair{&directions.higher, direction::higher},
                                           {&directions.lower, direction::lower}}) {
        for (auto const& pattern : *patterns) {
            if (!is_named_by(pattern, wanted.name, key)) continue;
            row.better = better;
            row.direction_is_guessed = false;
        }
    }
    if (has(key.traits, trait::zero_is_worst) && before.is_all_zero != after.is_all_zero)
        row.forced_move = after.is_all_zero ? verdict::regression : verdict::improvement;
    return row;
}

/// Whether the gate fails if the new side is without it. A label may only be under `(other)`.
bool must_be_kept(finding const& row, level const& after) {
    return after.how != lack::disturbed && row.labelled.empty() &&
           (row.matters_as == role::main || (row.is_count && after.how == lack::null));
}

constexpr char const* cache_advice = "To compare compiles, give each run an empty cache, as with "
                                     "TORCHINDUCTOR_CACHE_DIR=$(mktemp -d). Measure again a run "
                                     "that had to precompile PyTorch's header.";

/// Whether the new side did work that no cache spared it, and that must not pass unjudged.
bool is_fresh_work(level const& after) {
    return !after.each.empty() &&
           has(after.key->traits, trait::always_compared | trait::first_call_varies);
}

/// For a figure that a side has no draws of.
std::optional<finding> explain_lack(finding row, level const& before, level const& after) {
    if (row.matters_as == role::backstop ||
        (row.matters_as == role::declared && row.old_value.value_or(0) == 0 &&
         row.new_value.value_or(0) == 0))
        return std::nullopt;
    level const& lacking = row.new_value ? before : after;
    row.note = concat({"not measured in the ", row.new_value ? "old" : "new", " result",
                       lacking.why.empty() ? "" : ": ", lacking.why});
    row.is_worrying = before.how == lack::disturbed || after.how == lack::disturbed;
    if (is_fresh_work(after)) {
        row.is_worrying = true;
        row.advice = cache_advice;
    }
    if (row.old_value && must_be_kept(row, after)) row.outcome = verdict::newly_failing;
    return row;
}

/// Empty if the two figures mean the same.
std::string why_unlike(finding const& row, level const& before, level const& after) {
    metric const &older = *before.key, &newer = *after.key;
    if (before.part != after.part)
        return "that is a key on one side, and the first call of another key on the other";
    if (older.unit != newer.unit) return "the units differ";
    if (!older.convention.empty() && !newer.convention.empty() &&
        older.convention != newer.convention)
        return "the old figure is " + older.convention + ", and the new one " + newer.convention;
    if (row.is_counted_apart && older.combines_as == kind::peak &&
        older.iterations != newer.iterations && row.old_value != row.new_value)
        return "a peak can grow with a sample's iterations, and those differ";
    if (row.key == wall_key && (row.old_value <= 0 || row.new_value <= 0))
        return "a wall time is zero, so the clock was too coarse";
    return {};
}

/// Each sample is a draw, in the turn of its position.
draws by_position(std::vector<double> const& samples, std::size_t count) {
    draws all;
    for (std::size_t i = 0; i < count; ++i)
        all.push_back({.value = samples[i], .turn = static_cast<std::int64_t>(i) + 1});
    return all;
}

/// What comes every so many calls is counted once more or less, by where a process stops.
double resolution_of(draws const& before, draws const& after) {
    double const one = std::ranges::min(before, {}, &draw::calls).calls;
    double const other = std::ranges::min(after, {}, &draw::calls).calls;
    return std::min(one, other) > 0 && one + other > 2 ? 1 / one + 1 / other : 0;
}

/// The rules follow from the key's traits, and from whether it repeats.
question question_for(finding const& row, level before, level after, gate_options const& options) {
    metric const& key = *after.key;
    bool const is_time = is_host_time(key);
    bool const is_close = has(key.traits, trait::repeats_closely);
    bool const is_paired = !before.in_order.empty() && !after.in_order.empty() &&
                           (is_close || before.key->iterations == key.iterations);
    bool const repeats = row.is_exact || is_close || is_paired;
    judging_rules rules{
        .least = is_close ? options.min_count_change
                 : row.is_count && (is_paired || before.is_steady() || after.is_steady())
                     ? 0
                     : options.min_change,
        .assumed_noise =
            repeats ? 0 : options.assumed_noise.value_or(usual_noise(key, before.each, after.each)),
        .link = repeats   ? speed_link::none
                : is_time ? (key.unit == "s" ? speed_link::raises : speed_link::lowers)
                : after.is_sum && key.is_untraced() && after.part == figure_part::samples &&
                        key.unit != "s"
                    ? speed_link::either
                    : speed_link::none,
        .is_peak = key.combines_as == kind::peak,
        .negligible = is_close && row.is_count ? options.min_count_change
                                               : std::max(before.negligible, after.negligible)};
    if (row.matters_as == role::backstop) rules.least = std::max(rules.least, backstop_change);
    if (row.is_count && !repeats) {
        rules.resolution = resolution_of(before.each, after.each);
        rules.negligible = std::min(rules.resolution, fine_resolution);
    }
    rules.resolution = std::max(rules.resolution, rules.negligible);
    if (is_paired && !rules.is_peak) {
        std::size_t const count = std::min(before.in_order.size(), after.in_order.size());
        return {by_position(before.in_order, count), by_position(after.in_order, count), rules};
    }
    if (after.part == figure_part::compile_time &&
        std::max(row.old_value, row.new_value) < rules.negligible)
        return {draws(1), draws(1), rules}; // Nothing compiled.
    // The calls that waited are the tail. And threads that wait for each other lose far more than
    // the wait of one.
    double const most_wait = is_time && key.is_percentile ? 0.01 : row.key == wall_key ? 0.2 : 1;
    return {std::move(before.each),
            std::move(after.each),
            rules,
            most_wait,
            {before.guess, after.guess}};
}

verdict verdict_of_move(finding const& moved, bool rose) {
    // Doing the work anew in every iteration, as a recompile does, is no gain over not doing it.
    if (moved.forced_move && !(rose && moved.is_per_iteration)) return *moved.forced_move;
    if (!moved.better || moved.direction_is_guessed) return verdict::changed;
    return rose == (moved.better == direction::higher) ? verdict::improvement : verdict::regression;
}

/// A guess must neither make a change nor hide one. So a change must also show in a mean that is
/// free of it, and no change in the wall time as it was measured. Otherwise the change is unsure,
/// and may be that of either mean.
void allow_for_guess(finding& row, question const& asked, judgement& found) {
    auto const& [before, after] = asked.guesses;
    if (std::max(before.share, after.share) < 0.05) return;
    row.add_note("without " + rough_percent(before.share) + " of the old wall time and " +
                 rough_percent(after.share) + " of the new, which the machine's load may explain");
    auto const change_of = [](double older, double newer) {
        return older > 0 && newer > 0 ? std::log(newer / older) : 0;
    };
    double const by_cpu = change_of(before.cpu_time, after.cpu_time);
    double const by_wall = change_of(before.wall_time, after.wall_time);
    double const change = found.middle.change.centre;
    if (found.moved == movement::stayed
            ? std::abs(by_wall) <= 2 * asked.rules.least
            : found.moved != movement::unsure && std::max(by_cpu / change, by_wall / change) > 0.5)
        return;
    row.is_worrying = found.moved == movement::rose;
    found.moved = movement::unsure;
    for (change_range* const range : {&found.bounds, &found.looks})
        *range = {std::min({range->low, by_cpu, by_wall}),
                  std::max({range->high, by_cpu, by_wall})};
}

void add_reasons(finding& row, judgement const& found, judging_rules const& rules) {
    if (found.shared_calls != 0)
        row.add_note("over the first " + scaled(std::round(found.shared_calls), "") +
                     " calls, which both sides made");
    bool const may_be_drift = found.why == doubt::drift || found.why == doubt::noise;
    if (may_be_drift && found.parting != 0)
        row.add_note(std::string{"its threads' CPUs were "} +
                     (found.parting > 0 ? "farther apart" : "closer together") +
                     " for the new side");
    if ((found.why == doubt::drift && found.parting == 0) ||
        (may_be_drift && std::abs(found.drift) > 0.1))
        row.add_note("the machine was " + rough_percent(std::expm1(std::abs(found.drift))) +
                     (found.drift > 0 ? " slower" : " faster") + " for the new side");
    if (found.why == doubt::strays)
        row.add_note((rules.is_peak ? "the greatest of all processes went from "
                                    : "the mean of all processes' figures went from ") +
                     scaled(found.old_overall, row.unit) + " to " +
                     scaled(found.new_overall, row.unit));
    if (row.outcome == row.forced_move) row.add_note("zero means that this work was not done");
    if (has_moved(row) && row.direction_is_guessed)
        row.add_note(
            "which way is better is not known; give --higher-is-better or --lower-is-better");
}

} // namespace

bool is_lost_more(std::size_t old_lost, std::size_t old_runs, std::size_t new_lost,
                  std::size_t new_runs, std::size_t parts) {
    return parts * new_lost * old_runs >= (parts * old_lost + old_runs) * new_runs;
}

std::string shares_text(std::size_t old_lost, std::size_t old_runs, std::size_t new_lost,
                        std::size_t new_runs) {
    return concat(
        {old_lost, " of ", old_runs, " old runs and ", new_lost, " of ", new_runs, " new ones"});
}

std::optional<finding> examine(std::string const& id, wanted_figure const& wanted,
                               side_levels old_side, side_levels new_side,
                               gate_options const& options) {
    auto [before, after] = join_runs(std::move(old_side.runs), std::move(new_side.runs));
    if (before.key == nullptr && after.key == nullptr) return std::nullopt;
    finding row = blank_finding(id, wanted, before, after, options.directions);
    if (!row.old_value || !row.new_value) return explain_lack(std::move(row), before, after);
    metric const& key = *after.key;
    bool const is_on_device = has(key.traits, trait::device_time);
    if (is_on_device && row.new_value == 0 && row.old_value == 0 && row.asked_as.empty())
        return std::nullopt;
    if (row.matters_as == role::backstop && std::min(before.each.size(), after.each.size()) < 3)
        return std::nullopt;
    if (row.note = why_unlike(row, before, after); !row.note.empty()) return row;

    if (!before.cache.empty() && !after.cache.empty() && before.cache != after.cache) {
        row.note =
            "the old side's cache was " + before.cache + ", and the new side's " + after.cache;
        row.is_worrying =
            row.matters_as == role::main || !row.asked_as.empty() || is_fresh_work(after);
        row.advice = cache_advice;
        return row;
    }
    bool const follows_machine = is_host_time(key) || has(key.traits, trait::depends_on_machine);
    auto const differs = [&](char const* name) {
        return follows_machine && !options.across_machines &&
               differ_in(name, *old_side.context, *new_side.context);
    };
    if (differs("cpu") || differs("cpus")) {
        row.note = "the CPUs differ; --across-machines compares them anyway";
        row.is_worrying = true;
        return row;
    }
    row.lacks_runs = before.lost + after.lost != 0;
    if (row.lacks_runs)
        row.note =
            "not measured in " + shares_text(before.lost, before.runs, after.lost, after.runs);
    if (is_on_device && row.new_value == 0 && row.old_value > 0) {
        row.add_note("the new result shows none of this work on the device");
        row.outcome = verdict::newly_failing;
    } else if (must_be_kept(row, after) &&
               is_lost_more(before.lost, before.runs, after.lost, after.runs, 2)) {
        row.outcome = verdict::newly_failing;
    } else {
        row.outcome = verdict::unsure;
        bool const is_one_value = after.can_repeat() && std::min(before.least, after.least) ==
                                                            std::max(before.most, after.most);
        row.is_exact = is_one_value || (before.is_steady() && after.is_steady());
        bool const are_two_hosts =
            differs("host") && (old_side.has_one_host || new_side.has_one_host);
        row.open = question_for(row, std::move(before), std::move(after), options);
        row.open->rules.are_two_hosts = are_two_hosts;
    }
    return row;
}

void decide(finding& row, double risk) {
    if (!row.open) return;
    question asked = *std::exchange(row.open, std::nullopt);
    asked.rules.risk = risk;
    judgement& found = row.judged.emplace(judge(asked.before, asked.after, asked.rules));
    bool const rose = found.moved == movement::rose;
    constexpr double nearly_all = 0.8; // What is left of such a time is spinning and cold caches.
    if ((rose || found.moved == movement::fell) && found.middle.pairs == 0 &&
        has_waited(rose ? asked.after : asked.before, asked.most_wait, nearly_all)) {
        found.moved = movement::unsure;
        row.add_note("a wait for a CPU that another program held may explain it");
    }
    allow_for_guess(row, asked, found);
    row.old_value = found.middle.old_value;
    row.new_value = found.middle.new_value;
    row.outcome = found.moved == movement::unsure   ? verdict::unsure
                  : found.moved == movement::stayed ? verdict::unchanged
                                                    : verdict_of_move(row, rose);
    for (bool const by_rising : {true, false}) {
        bool const is_worse =
            row.direction_is_guessed || verdict_of_move(row, by_rising) == verdict::regression;
        row.is_worrying =
            row.is_worrying || (is_worse && found.is_alarming(by_rising, asked.rules.least));
    }
    auto const calls_of = [](draws const& side) {
        return std::max(reach_of(side), side.back().calls);
    };
    row.calls = std::min(calls_of(asked.before), calls_of(asked.after));
    add_reasons(row, found, asked.rules);
}

} // namespace runsheet::detail::analyzer
