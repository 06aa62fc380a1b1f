#pragma once

// Samples by pass and by round, and how one more round joins a result.

#include <runsheet/results/result.hpp>
#include <runsheet/schema/concat.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail {

inline constexpr char const* other_keys_than_before = "the benchmark wrote other keys than before";

/// Counts further samples of a pass.
inline void add_samples(pass_list& to, std::string_view name, pass_description const& more) {
    for (auto& [held, all] : to) {
        if (held != name) continue;
        all = {more.iterations, all.samples + more.samples, all.after_cupti || more.after_cupti};
        return;
    }
    to.emplace_back(name, more);
}

/// Tells each key what the passes and rounds say of it. One whose samples are not those that the
/// rounds count is left as of one process.
inline void describe_samples(result& of) {
    if (auto const count = pass_in(of.passes, pass::untraced).iterations; count != 0)
        of.iterations = static_cast<double>(count);
    for (auto& key : of.metrics) {
        auto const count = pass_in(of.passes, key.pass).iterations;
        key.iterations = count != 0          ? static_cast<double>(count)
                         : key.is_untraced() ? of.iterations
                                             : std::nullopt;
        key.round_sizes.assign(of.rounds.size(), 0);
        key.round_pooled.clear();
        std::size_t counted = 0;
        for (auto size = key.round_sizes.begin(); auto const& round : of.rounds) {
            for (auto const& [name, samples] : round.samples)
                *size += name == key.pass ? samples : 0;
            counted += *size++;
            if (!key.pooled) continue;
            for (auto const& [name, value] : round.pooled) {
                if (value && name == key.key) key.round_pooled.push_back(*value);
            }
        }
        if (counted != key.numbers.size()) key.round_sizes.clear();
    }
}

/// Describes all that `round` has measured as its one round.
inline void close_round(result& round) {
    round.rounds.resize(1);
    round_description& only = round.rounds.front();
    only.samples.clear();
    only.pooled.clear();
    for (auto const& [name, taken] : round.passes) only.samples.emplace_back(name, taken.samples);
    for (auto& key : round.metrics) {
        if (!key.is_percentile) continue;
        key.pooled = key.pool.percentile();
        only.pooled.emplace_back(key.key, key.pooled);
    }
    describe_samples(round);
}

/// Only the first round has counting passes. One that failed may not have reached its last keys.
inline bool has_keys_of(result const& round, result const& earlier) {
    std::size_t shared = 0, expected = 0;
    for (auto const& key : earlier.metrics) {
        expected += key.is_counted_apart() ? 0U : 1U;
        shared += round.find(key.key) != nullptr ? 1U : 0U;
    }
    return shared == round.metrics.size() &&
           (round.how == status::ok ? shared == expected : shared != 0);
}

inline void add_samples(metric& all, metric const* more, result const& round) {
    if (more == nullptr) {
        for (auto left = pass_in(round.passes, all.pass).samples; left != 0; --left) {
            all.add({});
            all.why_missing = "its round failed";
        }
        return;
    }
    for (std::size_t i = 0; i < more->numbers.size(); ++i) all.add(more->sample(i));
    if (all.has_first_call &&
        (all.type != value_class::text || has(all.traits, trait::describes_cache)))
        all.later_first_calls.push_back(more->first);
    for (auto const& part : more->pool.buckets) all.pool.add(part);
    if (all.is_percentile) all.pooled = all.pool.percentile();
    if (!more->why_missing.empty()) all.why_missing = more->why_missing;
}

/// For work that turned out to be wrong.
inline void drop_samples(result& of) {
    of.metrics.clear();
    of.passes.clear();
    of.rounds.clear();
    of.iterations.reset();
    of.timed_by = total_wall_key;
}

/// Adds a round, which has no name yet, to those before it. A round that fails ends the experiment,
/// which keeps the samples so far, unless its answer was wrong.
inline void merge(result& all, result round) {
    std::size_t const number = all.rounds.size() + 1;
    close_round(round);
    if (number == 1) {
        all.metrics = std::move(round.metrics);
        all.timed_by = round.timed_by;
        all.time_key = round.time_key;
        all.threads = round.threads;
        all.labels = std::move(round.labels);
        all.lost_events = 0;
        all.progress.planned_rounds = round.progress.planned_rounds;
    }
    if (number == 1 || has_keys_of(round, all)) {
        for (auto& key : number == 1 ? std::span<metric>{} : std::span{all.metrics})
            add_samples(key, round.find(key.key), round);
        for (auto const& [name, taken] : round.passes) add_samples(all.passes, name, taken);
        for (auto const& [text, its_kind] : round.warnings) all.warn(text, its_kind);
        all.rounds.push_back(std::move(round.rounds.front()));
    } else if (round.how == status::ok) {
        round.end_as(status::error, other_keys_than_before);
    }
    if (!round.context.empty()) all.context = std::move(round.context);
    all.lost_events = round.lost_events
                          ? std::optional{*round.lost_events + all.lost_events.value_or(0)}
                          : std::nullopt;
    all.output = round.output;
    if (round.how != status::ok) all.end_as(round.how, round.error);
    if (round.progress.answer_is_wrong) {
        drop_samples(all);
    } else if (round.how != status::ok && number != 1) {
        all.warn(concat({"this ended in round ", number,
                         ", after earlier ones had gone well; if the benchmark can run only once, "
                         "give --processes 1"}));
    }
    describe_samples(all);
}

} // namespace runsheet::detail
