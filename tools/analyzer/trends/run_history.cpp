#include "trends/run_history.hpp"

#include "judge/gate.hpp"
#include "judge/judge.hpp"
#include "judge/keys.hpp"
#include "loading/labelled_keys.hpp"
#include "model/grouped.hpp"
#include "output/rows.hpp"
#include "trends/change_points.hpp"
#include "trends/machine_speed.hpp"

#include <runsheet/format/lists.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

/// A row of `history`.
struct change_row {
    std::string id, key, machine, shape, run, commit;
    amount old, new_, ratio, confidence;
    std::string verdict;
    note_text note;
};
BOOST_DESCRIBE_STRUCT(change_row, (),
                      (id, key, machine, shape, run, commit, old, new_, ratio, confidence, verdict,
                       note))

/// Figures on a scale where a difference is a relative change.
struct relative_series {
    std::vector<double> values;
    bool is_logarithm;
    double unit = 0;

    explicit relative_series(std::vector<double> figures)
        : values{std::move(figures)}, is_logarithm{std::ranges::min(values) > 0} {
        for (double const value : values) unit = std::max(unit, std::abs(value));
        for (double& value : values)
            value = is_logarithm ? std::log(value) : value / (unit > 0 ? unit : 1);
    }

    /// Rounded, so that a whole count comes back whole.
    [[nodiscard]] double figure(double level) const {
        double const value = is_logarithm ? std::exp(level) : level * unit;
        return std::abs(value - std::round(value)) < 1e-12 * std::abs(value) ? std::round(value)
                                                                             : value;
    }
};

/// Whether `compare` would take the first call of this counter too: that of a steady count, or when
/// asked, of one whose samples say nothing.
bool shows_in_first_call(metric const& key, bool is_asked_for) {
    if (key.combines_as != kind::counter || !number_of(key.first)) return false;
    auto const samples = key.known();
    if (is_asked_for && std::ranges::count(samples, 0.0) == std::ssize(samples)) return true;
    if (!key.is_count() || has(key.traits, trait::first_call_varies) ||
        has(key.traits, trait::repeats_closely))
        return false;
    return has(key.traits, trait::repeats_exactly) ||
           (samples.size() > 1 && std::ranges::min(samples) == std::ranges::max(samples) &&
            std::fmod(samples.front(), key.iterations.value_or(1)) == 0);
}

/// Its times and counts, as `compare` takes them without `--key`.
std::vector<std::string> usual_keys(result const& of, gate_options const& options) {
    auto names = times_of({&of}, options);
    for (auto const& key : of.metrics) {
        if (!key.is_count() || is_ignored(key.key, options) ||
            (has(key.traits, trait::first_call_varies) && is_one_call(of)))
            continue;
        names.push_back(key.key);
    }
    return names;
}

/// A key without its samples. A value per iteration gets the type and kind of its counter.
metric description_of(result const& of, metric const& key) {
    metric const& total = total_behind(of, key);
    return {.key = key.key,
            .unit = key.unit,
            .type = total.type,
            .combines_as = total.combines_as,
            .higher_is_better = key.higher_is_better,
            .direction_is_guessed = key.direction_is_guessed,
            .pass = key.pass,
            .total = key.total,
            .labelled = key.labelled};
}

} // namespace

std::size_t run_history::add(result const& measured) {
    auto const [known, is_new] = run_numbers_.emplace(measured.run, runs_.size());
    if (is_new) runs_.push_back({measured.run, place_in_time(measured)});
    auto& began = runs_[known->second].place_in_time;
    if (place_in_time(measured) && (!began || place_in_time(measured) < began))
        began = place_in_time(measured);
    origins_.push_back({known->second, machines_.add(measured), commit_of(measured)});
    if (auto state = conditions_of(measured); !state.empty())
        conditions_.emplace(origins_.size() - 1, std::move(state));
    // The two programs of `ab` take turns, which is no history of either.
    if (measured.how == status::ok && !measured.ambiguous &&
        is_null(value_in(measured.labels, ab_side_label)))
        add_points(measured);
    return origins_.back().machine;
}

void run_history::add_points(result const& measured) {
    if (options_.keys.empty()) {
        for (auto const& name : usual_keys(measured, options_)) add_key(measured, name);
        return;
    }
    result labelled = measured;
    for (auto const& given : options_.keys) {
        auto const names = expand_labels({given}, {&measured});
        add_label_keys(labelled, names.of_labels);
        // A label that is named is 0 in a run that lacks it.
        if (figure const named = figure_named(given, measured); named.label)
            add_label_keys(labelled, {{named.key->key, *named.label}});
        for (auto const& name : names.all) {
            bool const is_its_own = !names.of_labels.empty() || key_for(measured, name) != nullptr;
            if (add_key(labelled, name) && is_its_own) keys_found_.insert(given);
        }
    }
}

bool run_history::add_key(result const& measured, std::string const& name) {
    bool found = add_point(measured, name, true);
    if (metric const* const key = measured.find(name);
        key != nullptr && shows_in_first_call(*key, !options_.keys.empty()) &&
        !is_ignored(name, options_)) {
        // One that equals its samples would only give each of their changes again.
        bool const tells_more = number_of(key->first) != level_of(measured, name).value() ||
                                is_ignored(per_iteration_name(name), options_);
        found = add_point(measured, first_call_name(name, {&measured}), tells_more) || found;
    }
    return found;
}

bool run_history::add_point(result const& measured, std::string const& name, bool is_wanted) {
    level const found = level_of(measured, name);
    if (found.key == nullptr) return false;
    metric const& key = *found.key;
    std::string const& shown = measured.find(name) != nullptr ? key.key : name;
    bool const is_whole = !found.middles.empty() && incomplete_mark(measured, key) == nullptr;
    if (is_ignored(name, options_) || is_ignored(shown, options_)) return is_whole;

    // Another version of a tool may mean something else by the key.
    key_series& series = series_[experiment_of(measured)]
                                [shown + '\n' + key.key + '\n' + key.unit + '\n' + key.convention];
    trait const traits = series.key.traits | key.traits;
    bool const was_real = !series.points.empty() && series.key.type == value_class::real;
    if (place_in_time(measured) >= series.described_at) {
        series.id = measured.id;
        series.name = shown;
        series.key = description_of(measured, key);
        series.described_at = place_in_time(measured);
    }
    series.key.traits = traits;
    // A label's amounts can be whole by chance.
    if (was_real || total_behind(measured, key).type == value_class::real)
        series.key.type = value_class::real;
    series.is_wanted = series.is_wanted || is_wanted;

    std::size_t const place = origins_.size() - 1;
    // Two names can ask for one figure.
    if (!series.points.empty() && series.points.back().origin == place) return is_whole;
    point& added = series.points.emplace_back(point{place});
    if (!is_whole) return false;
    added.middle = found.tail ? found.tail : found.value();
    added.mean = found.means.empty() ? added.middle : mean_of(key.known());
    added.is_all_zero = key.is_all_zero().value_or(false);
    if (!found.slowness.empty())
        added.slowness = mean_estimate(found.slowness, taking::middle).centre;
    return true;
}

std::string run_history::change_in_conditions(std::size_t before, std::size_t after) const {
    auto const at = [&](std::size_t place) {
        return conditions_.contains(place) ? conditions_.at(place) : conditions{};
    };
    conditions const older = at(before), newer = at(after);
    std::vector<std::string> changes;
    for (auto const& [key, change] : changes_between(older, newer))
        changes.push_back(key + " differs: " + change);
    for (auto const marks : {&conditions::disturbances, &conditions::interventions}) {
        for (auto const& key : newer.*marks) {
            if (!(older.*marks).contains(key)) changes.push_back(key + " is now set");
        }
        for (auto const& key : older.*marks) {
            if (!(newer.*marks).contains(key)) changes.push_back(key + " is no longer set");
        }
    }
    return joined(changes, "; ");
}

void run_history::add_changes(key_series const& of, std::vector<point> const& points,
                              std::string const& machine, std::vector<entries>& rows) const {
    finding about = finding_for(of.id, of.name, &of.key, &of.key, options_.directions);
    about.is_count = of.key.is_count();
    about.repeats_closely = about.is_count && has(of.key.traits, trait::repeats_closely);
    about.follows_cpu_speed = about.follows_cpu_speed && !about.is_count;
    std::vector<double> figures(points.size());
    // The middle of a rare count is 0.
    std::ranges::transform(points, figures.begin(), [&](point const& at) {
        return (about.is_count ? at.mean : at.middle).value_or(0);
    });
    relative_series const series{std::move(figures)};
    series_with_reference referenced{series.values, {}, about.unit == "s"};
    for (auto const& at : points) referenced.slowness.push_back(at.slowness);
    double const least = std::log1p(about.repeats_closely ? options_.min_count_change
                                    : about.is_count      ? 0
                                                          : options_.min_change);
    for (auto const& change : find_change_points(series.values, least, options_.risk)) {
        origin const& first = origins_[points.at(change.first).origin];
        point const& before = points.at(change.is_creep ? change.first : change.first - 1);
        point const& after = points.at(change.is_creep ? change.end - 1 : change.first);
        double const old_value = series.figure(change.old_level);
        double const new_value = series.figure(change.new_level);
        finding row = about;
        auto const is_mostly_zero = [&](std::size_t from, std::size_t to) {
            auto const part = std::span{points}.subspan(from, to - from);
            return 2 * std::ranges::count_if(part, &point::is_all_zero) > std::ssize(part);
        };
        bool const was_zero =
            change.is_creep ? before.is_all_zero : is_mostly_zero(change.earlier, change.first);
        bool const is_zero =
            change.is_creep ? after.is_all_zero : is_mostly_zero(change.first, change.end);
        row.forced_move = move_forced_by(of.key.traits, was_zero, is_zero);
        row.outcome = verdict_of_move(row, change.new_level > change.old_level);
        if (change.is_creep) {
            origin const& last = origins_[after.origin];
            row.note = "over " + std::to_string(change.end - change.first) + " runs, up to " +
                       (last.commit.empty() ? runs_[last.run].name : last.commit);
        } else if (std::string const& commit = origins_[before.origin].commit; !commit.empty()) {
            row.note =
                commit == first.commit ? "the run before had the same commit" : "after " + commit;
        }
        if (row.outcome == row.forced_move) row.add_note(zero_note);
        row.add_note(change_in_conditions(before.origin, after.origin));

        if (auto const drift = row.follows_cpu_speed
                                   ? referenced.drift_behind(change, least, options_.risk)
                                   : std::nullopt) {
            row.outcome = verdict::unsure;
            row.add_note("the machine became " + rough_percent(std::expm1(std::abs(*drift))) +
                         (*drift > 0 ? " slower" : " faster"));
        }
        if (row.is_device_time && (is_zero || new_value == 0)) row.outcome = verdict::newly_failing;
        rows.push_back(entries_of(change_row{
            row.id,
            row.key,
            machine,
            change.is_creep ? "creep" : "step",
            runs_[first.run].name,
            first.commit,
            {old_value, row.unit},
            {new_value, row.unit},
            {old_value > 0 && new_value >= 0 ? std::optional{new_value / old_value} : std::nullopt,
             {},
             notation::ratio},
            {1 - change.risk, {}, notation::ratio},
            verdict_name(row.outcome),
            {row.note}}));
    }
}

answer run_history::changes() const {
    for (auto const& name : options_.keys) {
        if (!keys_found_.contains(name))
            throw std::invalid_argument{"--key " + name + ": no result that is ok has that number"};
    }
    auto const names = machine_names();
    std::vector<entries> rows;
    std::size_t searched = 0;
    std::size_t too_short = 0;
    std::size_t gaps = 0;
    for (auto const& [experiment, keys] : series_) {
        for (auto const& [identity, all] : keys) {
            if (!all.is_wanted) continue;
            for (auto& [machine, points] : grouped(all.points, [&](point const& at) {
                     return names[origins_[at.origin].machine];
                 })) {
                std::erase_if(points,
                              [&](point const& at) { return withdrawn_.contains(at.origin); });
                std::ranges::sort(points, {}, [&](point const& at) {
                    std::size_t const number = origins_[at.origin].run;
                    return std::tuple{runs_[number].place_in_time, number, at.origin};
                });
                auto const is_gap = [](point const& at) { return !at.middle; };
                points.erase(points.begin(), std::ranges::find_if_not(points, is_gap));
                gaps += std::erase_if(points, is_gap);
                if (points.empty()) continue;
                ++(points.size() < fewest_values ? too_short : searched);
                if (points.size() >= fewest_values) add_changes(all, points, machine, rows);
            }
        }
    }
    answer reply;
    table& shown = reply.tables.emplace_back();
    for (auto const& row : rows) shown.add(row);
    if (too_short != 0) {
        reply.notes.push_back("Not judged: " + std::to_string(too_short) +
                              " series of fewer than " + std::to_string(fewest_values) +
                              " good runs on one machine.");
    }
    if (gaps != 0) {
        reply.notes.push_back(
            "Not judged: " + count_of(gaps, "figure") +
            " that a run has only as null or incomplete, though an earlier one had it.");
    }
    reply.notes.push_back(count_of(rows.size(), "change") + " in " + std::to_string(searched) +
                          " series over " + count_of(runs_.size(), "run") +
                          ". A time counts past " + percent(options_.min_change) + ", at " +
                          percent(1 - options_.risk) + " confidence for its series.");
    if (searched == 0) reply.exit_status = exit_unusable;
    return reply;
}

} // namespace runsheet::detail::analyzer
