#pragma once
// Turns an experiment's samples into its outcome: the numbers of its line, and cells for the table.
#include <runsheet/results/label_lines.hpp>
#include <runsheet/results/noise.hpp>
#include <runsheet/results/outcome.hpp>
#include <runsheet/results/sample_set.hpp>
#include <runsheet/results/table_row.hpp>

#include <boost/describe/enumerators.hpp>
#include <string>

namespace runsheet::detail {

inline key_description describe_key(series const& samples) {
    column const& key = samples.describes;
    key_description described{
        .type = key.type, .kind = key.combines_as, .pass = name_of(samples.taken_in)};
    if (!key.unit.empty()) described.unit = key.unit;
    if (key.is_number() && !has(key.traits, trait::no_better_direction))
        described.better = key.higher_is_better ? direction::higher : direction::lower;
    auto& names = described.traits.emplace();
    mp::mp_for_each<boost::describe::describe_enumerators<trait>>([&](auto known) {
        if (has(key.traits, known.value)) names.emplace_back(known.name);
    });
    return described;
}

/// A failed experiment keeps what it had measured, in its line but not in the table.
inline void present(sample_set const& set, outcome& into) {
    result_line& line = into.line;
    for (auto const& samples : set.keys) {
        std::string const key{samples.describes.key};
        if (!samples.values.empty()) line.metrics.emplace_back(key, samples.values);
        if (samples.first_call) line.first_call.emplace_back(key, *samples.first_call);
        if (!samples.why_missing.empty()) line.missing.emplace_back(key, samples.why_missing);
        if (samples.describes.percentile != 0) line.pooled.emplace_back(key, samples.pooled());
        line.keys.emplace_back(key, describe_key(samples));
    }
    for (auto const& [which, taken] : set.passes) {
        line.passes.emplace_back(name_of(which), taken);
        if (which == pass::untraced) line.iterations = taken.iterations;
    }
    line.rounds = set.rounds;
    if (set.clock_position != 0) line.timed_by = set.clock().describes.key;
    line.threads = set.threads;
    sample_set const counted = set.undisturbed();
    auto const rounds = counted.times_by_round();
    line.noise = noise_between(rounds);
    line.warnings = set.warnings;
    for (auto const& said : set.warnings) line.warning_kinds.push_back(said.kind);
    if (line.status != status::ok) return;
    into.shown = table_row(counted);
    into.shown_below = label_lines(counted);
    into.not_measured = unmeasured_keys(counted);
    into.time = median(counted.times());
    for (std::size_t i = 0; i < rounds.size(); ++i) {
        if (auto const time = median(rounds[i]); time && set.rounds[i].turn)
            into.time_by_turn[*set.rounds[i].turn] = *time;
    }
}

} // namespace runsheet::detail
