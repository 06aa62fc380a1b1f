#include "judge/level.hpp"
#include "model/statistics.hpp"

#include <runsheet/judge/judge.hpp>

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/reverse.hpp>
#include <range/v3/view/transform.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

namespace runsheet::detail::analyzer {
namespace {

/// A sample is many calls, so two that agree are steady. Single calls can agree by chance.
constexpr std::size_t steady_calls = 5;

/// The key that marks `key` as a lower bound, if there is one. The host's clocks and the marks
/// themselves are always whole.
metric const* incomplete_mark(result const& of, metric const& key) {
    if (key.key == wall_key || key.key == cpu_key || key.key == total_wall_key ||
        key.key == total_cpu_key || has(key.traits, trait::marks_incomplete))
        return nullptr;
    for (auto const& name : of.raised_marks) {
        if (metric const* const mark = of.find(name); mark->pass == key.pass) return mark;
    }
    return nullptr;
}

cell first_call_in(metric const& key, std::size_t round) {
    return round == 0                              ? key.first
           : round <= key.later_first_calls.size() ? key.later_first_calls[round - 1]
                                                   : cell{};
}

/// The state in which a round's first call found a cache, if that bears on the key.
std::string cache_behind(result const& of, metric const& key, std::size_t round) {
    if (!has(key.traits, trait::first_call_varies) && !is_host_time(key)) return {};
    for (auto const& state : of.metrics) {
        if (has(state.traits, trait::describes_cache))
            return cell_text(first_call_in(state, round));
    }
    return {};
}

/// The same for a time that is given once, beside the state in which it was taken.
std::string cache_beside(result const& of, metric const& time) {
    std::size_t sample = 0;
    while (sample < time.numbers.size() && !time.number(sample)) ++sample;
    for (auto const& state : of.metrics | ranges::views::reverse) {
        if (has(state.traits, trait::describes_cache) && state.pass == time.pass)
            return cell_text(state.sample(sample));
    }
    return {};
}

/// Of the rounds that found a cache as the first did, less `usual` but never below 0.
draws first_calls_of(result const& of, metric const& key, std::optional<double> usual = {}) {
    draws all;
    std::size_t const count = key.later_first_calls.size() + 1;
    std::string const cache = cache_behind(of, key, 0);
    for (std::size_t round = 0; round < count; ++round) {
        auto const value = number_of(first_call_in(key, round));
        if (!value || cache_behind(of, key, round) != cache) continue;
        auto const* const its = key.is_counted_apart() ? nullptr : round_among(of, round, count);
        all.push_back(
            draw_in(its, usual ? std::max(*value - *usual, 0.0) : *value, wait_beside(its)));
    }
    return all;
}

void add_draws(level& to, result const& of) {
    metric const& key = *to.key;
    if (to.part == figure_part::samples) {
        to.each = draws_of(of, key);
    } else if (to.part == figure_part::first_call) {
        to.each = first_calls_of(of, key);
    } else if (compile_time(of)) {
        double const usual = figure_of(of, key).value_or(0) * of.first_iterations;
        to.each = first_calls_of(of, *of.find(total_wall_key), usual);
        to.negligible = std::max(0.01, usual); // Every first call is a little slower.
    }
    bool const has_samples = to.part == figure_part::samples && !key.reported && !key.pooled;
    auto const values = has_samples ? key.known() : values_of(to.each);
    to.values = values.size();
    if (!values.empty()) {
        to.least = std::ranges::min(values);
        to.most = std::ranges::max(values);
    }
    // A first call that does what every later one does is as sure as they are.
    if (to.part == figure_part::first_call && to.is_count && key.numbers.size() > 1 &&
        std::ranges::count(key.numbers, to.least * key.iterations.value_or(1)) ==
            std::ssize(key.numbers))
        to.values += steady_calls;
    if (has_samples && (has(key.traits, trait::repeats_closely) || key.is_counted_apart()))
        to.in_order = values;
}

level as_one_level(std::vector<level> runs) {
    auto const has_key = [](level const& run) { return run.key != nullptr; };
    runs.erase(runs.begin(), std::ranges::find_if(runs, has_key));
    if (runs.empty()) return {};
    // A run that has dropped the key has lost it, but only one of `ab`'s has a counting pass.
    if (runs.front().key->is_counted_apart()) std::erase_if(runs, std::not_fn(has_key));
    for (auto& run : runs) {
        if (!has_key(run)) run = {.key = runs.front().key, .runs = 1, .lost = 1};
    }
    auto const latest_first = runs | ranges::views::reverse;
    auto const whole =
        std::ranges::find_if(latest_first, [](level const& run) { return !run.each.empty(); });
    level all = whole != latest_first.end() ? *whole : runs.back();
    if (runs.size() == 1) return all;
    all.each.clear();
    all.values = all.runs = all.lost = 0;
    std::vector<guessed_wait> guesses;
    for (auto& run : runs) {
        if (run.key->unit != all.key->unit || run.key->convention != all.key->convention ||
            (!run.each.empty() && run.cache != all.cache))
            continue;
        ++all.runs;
        if (run.each.empty()) {
            all.lost += run.lost;
            all.how = run.how;
            all.why = run.why;
            continue;
        }
        if (!all.each.empty()) all.in_order.clear();
        for (auto& one : run.each) {
            one.run = all.runs;
            all.each.push_back(std::move(one));
        }
        all.is_count = all.is_count && run.is_count;
        all.is_all_zero = all.is_all_zero && run.is_all_zero;
        all.least = std::min(all.least, run.least);
        all.most = std::max(all.most, run.most);
        all.values += run.values;
        guesses.push_back(run.guess);
    }
    if (guesses.empty()) return all;
    for (auto const part :
         {&guessed_wait::share, &guessed_wait::cpu_time, &guessed_wait::wall_time})
        all.guess.*part = middle_of(guesses | ranges::views::transform(part) | ranges::to_vector);
    return all;
}

/// For a key whose 0 means that the work was not done.
bool is_idle(level const& run) {
    if (run.each.empty()) return false;
    return has(run.key->traits, trait::device_time)
               ? run.value() == 0
               : has(run.key->traits, trait::zero_is_worst) && run.is_all_zero;
}

} // namespace

bool level::can_repeat() const {
    return !has(key->traits, trait::depends_on_machine) && !has(key->traits, trait::device_time) &&
           key->unit != "s" && !key->unit.ends_with("/s");
}

bool level::is_steady() const {
    if (each.empty() || most - least > (is_count ? 0 : 1e-9 * std::abs(most))) return false;
    // A fraction, such as one flush in 700 iterations, follows the iteration count.
    if ((is_count && most != std::floor(most)) || !can_repeat()) return false;
    return has(key->traits, trait::repeats_exactly) ||
           values >= (part == figure_part::samples ? 2 : steady_calls);
}

level level_of(result const& of, std::string const& name) {
    metric const* const key = key_for(of, name);
    if (key == nullptr) return {};
    metric const& total = total_behind(of, *key);
    level found{.key = key,
                .part = figure_named(name, of).part,
                .is_sum = total.combines_as == kind::counter,
                .is_count = total.is_count(),
                .is_all_zero = key->is_all_zero().value_or(false),
                .runs = 1};
    add_draws(found, of);
    if (has(key->traits, trait::always_compared) && is_host_time(*key)) {
        found.cache = cache_beside(of, *key);
    } else if (found.part != figure_part::samples || is_one_call(of)) {
        found.cache = cache_behind(of, *key, 0);
    }
    if (name == wall_key && of.from != tool::runsheet && of.find(cpu_key) != nullptr) {
        found.guess = {of.rounds.empty() ? 0 : of.rounds.front().cpu_wait.value_or(0),
                       summary_of(*of.find(cpu_key)).mean.value_or(0),
                       summary_of(*key).mean.value_or(0)};
    }
    if (found.each.empty()) {
        bool const was_measured = std::ranges::any_of(
            total.left_out, [](auto const& sample) { return !is_null(sample.second); });
        found.how = was_measured ? lack::disturbed : lack::null;
        found.why = key->why_missing.empty() ? total.why_missing : key->why_missing;
    } else if (metric const* const mark = incomplete_mark(of, *key)) {
        found.each.clear();
        found.how = lack::partial;
        found.why = mark->key + " is set, so it is a lower bound";
    }
    found.lost = found.each.empty() ? 1 : 0;
    return found;
}

void make_one_draw(level& of, std::int64_t turn) {
    if (of.each.size() > 1) of.each = {draw{of.value().value_or(0)}};
    for (auto& only : of.each) only.turn = turn;
}

void weigh_by_kind(level& before, level& after, std::vector<std::size_t> const& kinds) {
    for (level const* const side : {&before, &after}) {
        if (side->each.size() != 1 || side->part != figure_part::samples ||
            side->key->combines_as == kind::peak)
            return;
    }
    for (level* const side : {&before, &after}) {
        std::map<std::size_t, std::vector<double>> by_kind;
        std::vector<double> all;
        for (std::size_t i = 0; i < kinds.size(); ++i) {
            if (!before.key->number(i) || !after.key->number(i)) continue;
            by_kind[kinds[i]].push_back(all.emplace_back(side->key->numbers[i]));
        }
        if (all.empty()) return;
        double variance = 0;
        bool is_known = true;
        for (auto const& [kind, samples] : by_kind) {
            auto const deviation = summarise(samples).deviation;
            is_known = is_known && deviation;
            variance += static_cast<double>(samples.size()) * std::pow(deviation.value_or(0), 2);
        }
        side->each.front().value = mean_of(all);
        if (is_known)
            side->each.front().error = std::sqrt(variance) / static_cast<double>(all.size());
    }
}

std::pair<level, level> join_runs(std::vector<level> before, std::vector<level> after) {
    // If only the new side has idle runs, they stand for it, as a failure does.
    if (std::ranges::none_of(before, is_idle) && std::ranges::any_of(after, is_idle)) {
        std::erase_if(after, std::not_fn(is_idle));
    } else {
        auto const has_worked = [](level const& run) { return !run.each.empty() && !is_idle(run); };
        for (auto* const side : {&before, &after}) {
            if (std::ranges::any_of(*side, has_worked)) std::erase_if(*side, is_idle);
        }
    }
    return {as_one_level(std::move(before)), as_one_level(std::move(after))};
}

} // namespace runsheet::detail::analyzer
