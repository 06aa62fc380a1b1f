#include "trends/run_history.hpp"

#include "loading/labelled_keys.hpp"
#include "output/rows.hpp"
#include "trends/commit_order.hpp"
#include "trends/like_machines.hpp"

#include <runsheet/format/lists.hpp>

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

/// A row of `history`. People get its `change`, and programs its `ratio`.
struct change_row {
    std::string id, key, machine, shape, run, commit;
    amount old, new_, ratio;
    figure_text change;
    amount confidence;
    std::string verdict;
    note_text note;
};
BOOST_DESCRIBE_STRUCT(change_row, (),
                      (id, key, machine, shape, run, commit, old, new_, ratio, change, confidence,
                       verdict, note))

metric without_samples(metric const& key) {
    return {.key = key.key,
            .unit = key.unit,
            .type = key.type,
            .combines_as = key.combines_as,
            .higher_is_better = key.higher_is_better,
            .direction_is_guessed = key.direction_is_guessed,
            .pass = key.pass,
            .iterations = key.iterations,
            .convention = key.convention,
            .is_percentile = key.is_percentile,
            .labelled = key.labelled};
}

/// Such as `the compilers differ: gcc 12 against gcc 14`. Hosts are told apart already.
std::string change_in_conditions(run_origin const& before, run_origin const& after) {
    entries context = *before.context;
    std::erase_if(context, [](entry const& part) { return part.name == "host"; });
    auto changes = changes_in_context(context, *after.context);
    for (auto const& [key, change] : changes_between(before.state, after.state))
        changes.push_back(key + " differs: " + change);
    for (auto const marks : {&conditions::disturbances, &conditions::interventions}) {
        for (auto const& key : after.state.*marks) {
            if (!(before.state.*marks).contains(key)) changes.push_back(key + " is now set");
        }
        for (auto const& key : before.state.*marks) {
            if (!(after.state.*marks).contains(key)) changes.push_back(key + " is no longer set");
        }
    }
    return joined(changes, "; ");
}

} // namespace

std::size_t run_history::add(result measured) {
    auto const [known, is_new] = run_numbers_.emplace(measured.run, runs_.size());
    if (is_new) runs_.push_back({measured.run, place_in_time(measured), commit_of(measured)});
    auto& began = runs_[known->second].place_in_time;
    if (place_in_time(measured) && (!began || place_in_time(measured) < began))
        began = place_in_time(measured);
    entries context = measured.context;
    std::erase_if(context,
                  [](entry const& part) { return part.name == key_of<&result_context::commit>; });
    std::string const text = json_of(as_object{&context});
    run_origin const& origin = origins_.emplace_back(
        run_origin{known->second, machines_.add(measured), commit_of(measured),
                   &contexts_.try_emplace(text, std::move(context)).first->second, measured.work,
                   conditions_of(measured), is_failure(measured.how) ? cause_of(measured) : ""});
    // The two programs of `ab` take turns, which is no history of either.
    if (measured.ambiguous || !is_null(value_in(measured.labels, ab_side_label)))
        return origin.machine;

    experiment_history& history = experiments_[experiment_of(measured)];
    history.id = measured.id;
    if (is_failure(measured.how)) history.failures.push_back(&origin);
    history.skips += measured.how == status::skipped ? 1 : 0;
    if (measured.how != status::ok) return origin.machine;
    for (auto const& given : options_.keys) {
        if (!keys_found_.contains(given) && has_figure(measured, given)) keys_found_.insert(given);
    }
    for (auto const& wanted : figures_to_judge({&measured}, {&measured}, options_)) {
        if (wanted.matters_as != role::backstop) add_point(history, measured, wanted);
    }
    return origin.machine;
}

void run_history::add_point(experiment_history& to, result const& measured,
                            wanted_figure const& wanted) {
    level found = level_of(measured, wanted.name);
    if (found.key == nullptr) return to.lacking[wanted.asked_as].push_back(&origins_.back());
    metric const& key = *found.key;
    // Another version of a tool may mean something else by the key.
    figure_series& series =
        to.series[concat({wanted.name, "\n", key.key, "\n", key.unit, "\n", key.convention})];
    trait const traits = series.key.traits | key.traits;
    if (place_in_time(measured) >= series.described_at) {
        series.wanted = wanted;
        series.key = without_samples(key);
        series.described_at = place_in_time(measured);
    }
    series.key.traits = traits;
    found.key = &series.key;
    found.each.shrink_to_fit();
    series.points.emplace_back(&origins_.back(), std::move(found));
}

void run_history::rank_runs() {
    std::vector<std::size_t> order(runs_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t number) {
        return std::pair{runs_[number].place_in_time, number};
    });
    order =
        in_commit_order(std::move(order), [&](std::size_t number) { return runs_[number].commit; });
    for (std::size_t rank = 0; rank < order.size(); ++rank) runs_[order[rank]].rank = rank;
}

std::vector<series_point>
run_history::points_of(figure_series& of, std::vector<run_origin const*> const& without) const {
    static level const none;
    // A label's amounts can be whole by chance.
    bool const is_count =
        std::ranges::all_of(of.points, [](auto const& point) { return point.second.is_count; });
    std::vector<series_point> points;
    for (auto& [origin, figure] : of.points) {
        figure.is_count = is_count;
        points.push_back({origin, &figure});
    }
    for (auto const* const origin : without) points.push_back({origin, &none});
    std::erase_if(points, [&](series_point const& at) { return withdrawn_.contains(at.origin); });
    std::ranges::sort(points, {}, [&](series_point const& at) {
        return std::pair{runs_[at.origin->run].rank, at.origin->machine};
    });
    return points;
}

entries run_history::row_for(series_change change, std::span<series_point const> points,
                             std::string const& machine) const {
    finding& row = change.found;
    run_origin const &before = *points[change.before].origin, &first = *points[change.first].origin,
                     &last = *points[change.last].origin;
    bool const is_creep = change.last != change.first;
    bool const for_people = is_for_people(options_.format);
    auto const shown = [&](std::string const& commit) {
        bool const is_hash = commit.size() >= 40 &&
                             commit.find_first_not_of("0123456789abcdef") == std::string::npos;
        return for_people && is_hash ? commit.substr(0, 12) : commit;
    };
    std::vector<std::string_view> left_out{for_people ? "ratio" : "change"};
    if (for_people && machine.empty()) left_out.emplace_back("machine");
    std::string const reasons = std::exchange(row.note, {});
    if (is_creep) {
        row.note = concat({"over ", change.last + 1 - change.first, " runs, up to ",
                           last.commit.empty() ? runs_[last.run].name : shown(last.commit)});
    } else if (!before.commit.empty()) {
        row.note = before.commit == first.commit ? "the run before had the same commit"
                                                 : "after " + shown(before.commit);
    }
    if (!row.key.empty()) row.add_note(change_in_conditions(before, last));
    row.add_note(reasons);
    auto const ratio = ratio_of(row);
    return entries_of(
        change_row{row.id,
                   row.key,
                   machine,
                   is_creep ? "creep" : "step",
                   runs_[first.run].name,
                   shown(first.commit),
                   {row.old_value, row.unit},
                   {row.new_value, row.unit},
                   {ratio, {}, notation::ratio},
                   {ratio ? change_text(*ratio) : ""},
                   {change.risk && row.judged ? std::optional{1 - *change.risk} : std::nullopt,
                    {},
                    notation::ratio},
                   verdict_name(row.outcome),
                   {row.note}},
        left_out);
}

void run_history::add_changes(experiment_history& of, search_progress& into) const {
    // The failures go with the series that has the most runs, and first with a time.
    auto const lead = std::ranges::max_element(of.series, {}, [](auto const& named) {
        return std::pair{named.second.points.size(), named.second.wanted.matters_as == role::main};
    });
    into.lost += of.skips + (of.series.empty() ? of.failures.size() : 0);
    // A first call's change is left out if its samples show the same.
    std::set<
        std::tuple<std::string, run_origin const*, std::optional<double>, std::optional<double>>>
        shown;
    for (bool const is_first_call : {false, true}) {
        for (auto& [identity, series] : of.series) {
            if (series.wanted.beside.empty() == is_first_call) continue;
            std::vector<run_origin const*> without;
            if (!is_first_call && !series.wanted.asked_as.empty())
                without = of.lacking[series.wanted.asked_as];
            if (&series == &lead->second)
                without.insert(without.end(), of.failures.begin(), of.failures.end());
            auto const all = points_of(series, without);
            auto const pools = by_machine(all, machines_, machine_names_, options_.min_change);
            for (auto const& pool : pools) {
                auto const whole = std::ranges::find_if(
                    pool.points, [](series_point const& at) { return !at.figure->each.empty(); });
                into.lost += static_cast<std::size_t>(
                    std::count_if(pool.points.begin(), whole, [](series_point const& at) {
                        return !at.origin->failure.empty();
                    }));
                std::span const points{whole, pool.points.end()};
                if (points.size() < 2) continue;
                ++into.searched;
                for (auto& change : changes_in(points, of.id, series.wanted, options_, into.lost)) {
                    std::string const& name =
                        is_first_call ? series.wanted.beside : change.found.key;
                    if (shown
                            .emplace(name, points[change.first].origin, change.found.old_value,
                                     change.found.new_value)
                            .second)
                        into.rows.add(row_for(std::move(change), points, first_few(pool.names)));
                }
            }
        }
    }
}

answer run_history::changes() {
    for (auto const& name : options_.keys) {
        if (!keys_found_.contains(name))
            throw std::invalid_argument{"--key " + name + ": no result that is ok has that number"};
    }
    rank_runs();
    machine_names_ = machine_names();
    search_progress found;
    for (auto& [experiment, history] : experiments_) add_changes(history, found);
    answer reply;
    reply.headline =
        found.searched == 0
            ? "There are too few runs to tell of any change: no experiment has two on one machine."
            : concat({count_of(found.rows.size(), "change"), " in ", found.searched,
                      " series over ", count_of(runs_.size(), "run"), "."});
    if (found.lost != 0) {
        reply.notes.push_back(
            "Not judged: " + count_of(found.lost, "figure") +
            " of runs that failed, were skipped, or had it only as null or incomplete.");
    }
    reply.tables.push_back(std::move(found.rows));
    return reply;
}

} // namespace runsheet::detail::analyzer
