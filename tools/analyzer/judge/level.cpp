#include "judge/level.hpp"

#include <runsheet/metrics/times.hpp>

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/transform.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <functional>
#include <iterator>
#include <map>
#include <span>

namespace runsheet::detail::analyzer {
namespace {

draws lone_draw(std::optional<double> value) { return value ? draws{{*value}} : draws{}; }

/// The samples that are numbers, for each round that has any.
std::vector<std::vector<double>> samples_by_round(metric const& key) {
    std::vector<std::vector<double>> rounds;
    std::span rest{key.numbers};
    for (auto const size : key.round_sizes.empty() ? std::vector{rest.size()} : key.round_sizes) {
        std::vector<double> own{rest.begin(), rest.begin() + static_cast<std::ptrdiff_t>(size)};
        rest = rest.subspan(size);
        std::erase_if(own, [](double value) { return !std::isfinite(value); });
        if (!own.empty()) rounds.push_back(std::move(own));
    }
    return rounds;
}

void add_draws(level& to, metric const& key) {
    if (auto const& given = key.reported) {
        to.middles = lone_draw(given->mean ? given->mean : given->median);
        if (!to.middles.empty() && given->deviation >= 0 && given->count >= 2) {
            to.middles.front().error = *given->deviation / std::sqrt(*given->count);
            to.middles.front().freedom = *given->count - 1;
        }
    } else if (key.pooled) {
        for (double const value : key.round_pooled) to.middles.push_back({value});
        if (to.middles.empty()) to.middles = lone_draw(key.pooled);
        to.tail = key.pooled;
    } else {
        for (auto const& samples : samples_by_round(key)) {
            to.calls += static_cast<double>(samples.size()) * key.iterations.value_or(0);
            if (key.combines_as == kind::peak) {
                to.middles.push_back({std::ranges::max(samples)});
                to.tail = std::max(to.tail, std::optional{to.middles.back().centre});
            } else {
                to.middles.push_back(mean_estimate(samples, taking::middle));
                to.means.push_back(mean_estimate(samples, taking::all));
            }
        }
    }
}

std::vector<double> centres_of(draws const& all) {
    return all | ranges::views::transform(&estimate::centre) | ranges::to_vector;
}

} // namespace

double typical(draws const& of, taking part) {
    auto values = centres_of(of);
    auto const [least, most] = std::ranges::minmax(values);
    if (least == most) return least; // exp(log(x)) is not quite x.
    if (least <= 0) return mean_estimate(values, part).centre;
    for (double& value : values) value = std::log(value);
    return std::exp(mean_estimate(values, part).centre);
}

std::optional<double> level::value() const {
    return middles.empty() ? std::nullopt : std::optional{typical(middles, taking::middle)};
}

level level_of(result const& of, std::string const& name) {
    metric const* const key = key_for(of, name);
    if (key == nullptr) return {};
    if (auto const part = figure_named(name, of).part; part != figure_part::samples)
        return {key, lone_draw(part == figure_part::first_call ? number_of(key->first)
                                                               : compile_time(of))};
    level found{.key = key,
                .slowness = slowness_of(of, std::ranges::count(keys<CpuTime>, key->key) == 0)};
    add_draws(found, *key);
    return found;
}

namespace {

level as_one_draw(level of) {
    of.middles = {{typical(of.middles, taking::middle)}};
    if (!of.means.empty()) of.means = {{mean_of(centres_of(of.means))}};
    if (!of.slowness.empty()) of.slowness = {mean_estimate(of.slowness, taking::middle).centre};
    return of;
}

/// The positions of some samples, for each kind.
using strata = std::map<std::size_t, std::vector<std::size_t>>;

/// Those that both sides measured, since with other shares of the kinds their averages would differ
/// for the same code. They are all of one kind unless each kind has a scatter.
strata common_strata(std::vector<std::size_t> const& kinds, metric const& one,
                     metric const& other) {
    strata by_kind, all;
    for (std::size_t i = 0; i < std::min({kinds.size(), one.numbers.size(), other.numbers.size()});
         ++i) {
        if (!std::isfinite(one.numbers[i] + other.numbers[i])) continue;
        by_kind[kinds[i]].push_back(i);
        all[0].push_back(i);
    }
    return std::ranges::all_of(by_kind, [](auto const& kind) { return kind.second.size() > 1; })
               ? by_kind
               : all;
}

/// The average over the samples, each standing at the level of its own kind. Only the scatter
/// within a kind is then noise.
estimate average_over(strata const& kinds, metric const& key, taking part) {
    double count = 0;
    for (auto const& [kind, positions] : kinds) count += static_cast<double>(positions.size());
    draws weighted;
    for (auto const& [kind, positions] : kinds) {
        std::vector<double> samples;
        samples.reserve(positions.size());
        for (auto const at : positions) samples.push_back(key.numbers[at]);
        double const weight = static_cast<double>(samples.size() * kinds.size()) / count;
        estimate& own = weighted.emplace_back(mean_estimate(samples, part));
        own.centre *= weight;
        if (own.error) *own.error *= weight;
    }
    return average(weighted);
}

/// For two runs whose samples have the same `kinds`.
void weigh_by_kind(level& before, level& after, std::vector<std::size_t> const& kinds) {
    if (before.means.size() != 1 || after.means.size() != 1) return;
    strata const common = common_strata(kinds, *before.key, *after.key);
    if (common.empty()) return;
    for (level* const side : {&before, &after}) {
        side->middles = {average_over(common, *side->key, taking::middle)};
        side->means = {average_over(common, *side->key, taking::all)};
    }
}

level joined_level(result_list const& runs, std::string const& name, bool by_round) {
    level all;
    for (auto const* const run : runs) {
        level own = level_of(*run, name);
        if (own.middles.empty() || incomplete_mark(*run, *own.key) != nullptr) continue;
        if (!by_round) own = as_one_draw(std::move(own));
        all.key = own.key;
        std::ranges::copy(own.middles, std::back_inserter(all.middles));
        std::ranges::copy(own.means, std::back_inserter(all.means));
        std::ranges::copy(own.slowness, std::back_inserter(all.slowness));
        all.tail = std::max(all.tail, own.tail);
        all.calls += own.calls;
    }
    return all;
}

} // namespace

level level_over(result_list const& runs, std::string const& name) {
    return joined_level(runs, name, false);
}

std::pair<level, level> levels_over(result_list const& before, result_list const& after,
                                    std::string const& name) {
    auto const have_rounds = [](result_list const& runs) {
        return std::ranges::all_of(runs, [](result const* run) { return run->rounds.size() > 1; });
    };
    bool const are_lone = before.size() == 1 && after.size() == 1;
    bool const by_round = are_lone || (std::min(before.size(), after.size()) < 3 &&
                                       have_rounds(before) && have_rounds(after));
    std::pair both{joined_level(before, name, by_round), joined_level(after, name, by_round)};
    if (are_lone && before[0]->sample_kinds == after[0]->sample_kinds)
        weigh_by_kind(both.first, both.second, before[0]->sample_kinds);
    return both;
}

level by_means(level of) {
    of.middles = std::exchange(of.means, {});
    return of;
}

namespace {

/// Changes nothing if that would leave no run.
void keep_if_any(result_list& runs, std::predicate<result const*> auto const& is_kept) {
    if (std::ranges::any_of(runs, is_kept)) std::erase_if(runs, std::not_fn(is_kept));
}

/// Leaves the runs that measured the key in full, and in the same terms as the latest of them. If
/// none did, it leaves those that can best say why.
void keep_whole_runs(result_list& side, std::string const& name) {
    keep_if_any(side, [&](result const* run) { return key_for(*run, name) != nullptr; });
    keep_if_any(side, [&](result const* run) { return !level_over({run}, name).middles.empty(); });
    metric const* const latest = key_for(*side.back(), name);
    if (latest == nullptr) return;
    std::erase_if(side, [&](result const* run) {
        metric const* const own = key_for(*run, name);
        return own->unit != latest->unit || own->convention != latest->convention;
    });
}

/// For a key whose 0 means that the work was not done. If only the new side has such runs, they
/// alone stand for it, as a failure does. Otherwise a side's other runs do, if it has any.
void set_idle_runs_apart(result_list& before, result_list& after, std::string const& name) {
    auto const is_idle = [&](result const* run) {
        metric const* const key = key_for(*run, name);
        if (key == nullptr) return false;
        if (has(key->traits, trait::device_time)) return level_of(*run, name).value() == 0;
        return has(key->traits, trait::zero_is_worst) && key->is_all_zero().value_or(false) &&
               !level_of(*run, name).middles.empty();
    };
    if (std::ranges::none_of(before, is_idle) && std::ranges::any_of(after, is_idle)) {
        std::erase_if(after, std::not_fn(is_idle));
        return;
    }
    for (auto* const side : {&before, &after}) keep_if_any(*side, std::not_fn(is_idle));
}

} // namespace

std::pair<result_list, result_list> runs_for(std::string const& name, result_list before,
                                             result_list after) {
    if (before.size() + after.size() > 2) {
        for (auto* const side : {&before, &after}) keep_whole_runs(*side, name);
        set_idle_runs_apart(before, after, name);
    }
    return {std::move(before), std::move(after)};
}

metric const* incomplete_mark(result const& of, metric const& key) {
    if (std::ranges::count(keys<combined<WallTime, CpuTime>>, key.key) != 0 ||
        has(key.traits, trait::marks_incomplete))
        return nullptr;
    for (auto const& name : of.raised_marks) {
        if (metric const* const mark = of.find(name); mark->pass == key.pass) return mark;
    }
    return nullptr;
}

} // namespace runsheet::detail::analyzer
