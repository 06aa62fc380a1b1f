#pragma once

// Variants that take turns in the caller's process, a sample or two at a time.

#include "lone_experiment.hpp"

#include <runsheet/harness/table/speedups.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <list>
#include <numeric>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

namespace runsheet::detail {

/// Makes one round of the last two.
inline void join_last_rounds(result& of) {
    auto const walls = wall_times(of);
    metric const& wall = *of.find(total_wall_key);
    auto const last = std::span{walls}.last(wall.round_sizes.back());
    auto const both = std::span{walls}.last(last.size() + wall.round_sizes[of.rounds.size() - 2]);
    double const share =
        std::reduce(last.begin(), last.end()) / std::reduce(both.begin(), both.end());

    round_description const more = std::move(of.rounds.back());
    of.rounds.pop_back();
    round_description& all = of.rounds.back();
    all.cpu_wait = std::lerp(all.cpu_wait.value_or(0), more.cpu_wait.value_or(0), share);
    for (auto const& [name, count] : more.samples) {
        auto const held =
            std::ranges::find(all.samples, name, [](auto const& one) { return one.first; });
        (held != all.samples.end() ? *held : all.samples.emplace_back(name, 0)).second += count;
    }
    all.pooled.clear();
    describe_samples(of);
}

/// A draw is a stretch of many turns, so that a cost which comes in stalls is in it. The draws are
/// of one process, so the result that is kept has them as one round.
class local_turns {
public:
    explicit local_turns(std::list<lone_experiment>& variants) {
        for (auto& one : variants) order_.push_back(&one);
    }

    /// For `turns` if that is given, and else for `budget`. It ends at the first failure.
    void take(seconds budget, std::optional<std::uint64_t> turns) {
        for (auto* const one : order_) {
            merge(one->whole(), one->take_round(next_round(one->whole()), 1));
            if (one->whole().how != status::ok) return;
            one->whole().rounds.front().earlier_calls = 0;
            one->whole().rounds.front().turn = 1;
        }
        auto const began = std::chrono::steady_clock::now();
        double stretch = 0;
        for (std::uint64_t turn = 1;; ++turn) {
            double const done = turns ? static_cast<double>(turn) / static_cast<double>(*turns)
                                      : (std::chrono::steady_clock::now() - began) / budget;
            if (done >= 1 && (turns || turn >= fewest_turns)) return;
            double const now = std::floor(done * stretches);
            if (!take_turn(std::exchange(stretch, now) != now, turns ? 1 : 1 + random_() % 2))
                return;
        }
    }

    /// The judge looks at the middle of the stretches, and a rare stall is only in the times of the
    /// whole. Their ratio is given, with an interval that also reaches as far as the judge's.
    static speedup_report speedup_of(judgement found, double baseline_time, double time) {
        double const change = std::log(time / baseline_time);
        double const reach = std::max(found.bounds.high - change, change - found.bounds.low);
        found.middle.change.centre = change;
        found.bounds = {change - reach, change + reach};
        return {std::exp(-change), std::exp(-found.bounds.high), std::exp(-found.bounds.low),
                found.moved == movement::fell && found.bounds.high < 0  ? "faster"
                : found.moved == movement::rose && found.bounds.low > 0 ? "slower"
                : found.moved == movement::stayed && std::abs(change) + reach <= 2 * least_change
                    ? "same"
                    : "unsure",
                speedup_text(found)};
    }

    /// Where the data of two callables lie in memory can part them by this much.
    static constexpr double least_change = 0.01;

private:
    static constexpr double stretches = 20;
    static constexpr std::uint64_t fewest_turns = 8;

    /// The numbers of samples and of untimed calls vary, or a cost that comes every so many calls
    /// could always be left out. False if a variant failed.
    bool take_turn(bool begins_stretch, std::uint64_t samples) {
        std::ranges::shuffle(order_, random_);
        for (auto* const one : order_) {
            result& whole = one->whole();
            round_plan plan = next_round(whole);
            std::uint64_t const iterations = pass_in(whole.passes, pass::untraced).iterations;
            seconds const sample{whole.find(total_wall_key)->number(0).value_or(0)};
            plan.goes_on_after = calls_to_warm(iterations, sample, random_());
            result round = one->take_round(plan, samples);
            for (auto const& key : whole.metrics) {
                if (key.is_in(pass::reported)) round.at(key.key);
            }
            merge(whole, std::move(round));
            if (whole.how != status::ok) return false;
            for (auto& key : whole.metrics) key.later_first_calls.clear();
            whole.rounds.back().earlier_calls = 0;
            whole.rounds.back().turn = std::ssize(whole.rounds);
            if (!begins_stretch) join_last_rounds(whole);
        }
        return true;
    }

    std::vector<lone_experiment*> order_;
    std::mt19937 random_{std::random_device{}()};
};

/// What `measure_here` does with more than one experiment.
inline std::vector<result_report> measure_in_turns(std::list<lone_experiment>& variants,
                                                   options const& flags) {
    local_turns{variants}.take(seconds{flags.sampling.time_budget.value_or(usual_budget.count())} *
                                   variants.size(),
                               flags.repeat);
    result const& baseline = variants.front().whole();
    std::vector<std::optional<judgement>> judged;
    for (auto& one : variants)
        judged.push_back(&one.whole() == &baseline
                             ? std::nullopt
                             : judge_variant(baseline, one.whole(), local_turns::least_change));
    std::vector<result_report> reports;
    for (auto& one : variants) {
        result& whole = one.whole();
        while (whole.how == status::ok && whole.rounds.size() > 1) join_last_rounds(whole);
        for (auto& round : whole.rounds) round.turn.reset();
        std::string const own = concat({R"("experiment":)", json_of(whole.id)});
        result_report& told = reports.emplace_back(one.finish());
        std::erase_if(told.rows,
                      [&](auto const& row) { return row.second.find(own) == std::string::npos; });
        auto const& found = judged[reports.size() - 1];
        if (auto const theirs = time_of(baseline), ours = time_of(whole);
            found && found->middle.scale.is_ratio && theirs > 0 && ours > 0)
            told.speedup = local_turns::speedup_of(*found, theirs.value_or(0), ours.value_or(0));
    }
    return reports;
}

} // namespace runsheet::detail
