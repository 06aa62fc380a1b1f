#pragma once
// What one experiment has measured, key by key.
#include <runsheet/results/result_line.hpp>
#include <runsheet/results/series.hpp>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace runsheet::detail {

inline constexpr char const* other_keys_than_before = "the benchmark wrote other keys than before";

/// All that one experiment, or one round of it, has measured.
struct sample_set {
    std::vector<series> keys{}; ///< `total_time_s` is the first.
    std::map<pass, pass_description> passes{};
    std::vector<round_description> rounds{};
    std::vector<warning> warnings{};
    std::uint64_t delayed_samples = 0; ///< Untraced ones that waited long for a CPU.
    std::size_t clock_position = 0;    ///< Of the key that the experiment is timed by.
    std::uint64_t threads = 1;
    by_name<std::string> labels{};

    /// Adds a warning, unless it is there already.
    void warn(std::string const& text, warning_kind its_kind = warning_kind::other) {
        if (std::ranges::count(warnings, text, &warning::text) == 0)
            warnings.push_back({text, its_kind});
    }

    /// Throws if the key, or the per-iteration key that readers derive from it, is taken.
    series& add_key(column const& added, pass taken_in, origin from) {
        for (auto const& key : keys) {
            column const& held = key.describes;
            if (held.key == added.key) {
                throw std::invalid_argument{"two of the body, its probes, the --profile flags and "
                                            "state.report write the key " +
                                            std::string{added.key} +
                                            "; drop one, or wrap its schema in runsheet::prefixed"};
            }
            if (!added.per_iteration_key.empty() &&
                held.per_iteration_key == added.per_iteration_key) {
                throw std::invalid_argument{std::string{held.key} + " and " +
                                            std::string{added.key} + " would both be read as " +
                                            std::string{added.per_iteration_key} + "; rename one"};
            }
        }
        return keys.emplace_back(series{added, taken_in, from});
    }

    /// Adds passes that were taken once, as part of the first round. Throws as `add_key` does.
    void add_passes(sample_set const& other) {
        for (auto const& key : other.keys) add_key(key.describes, key.taken_in, key.from) = key;
        for (auto const& [which, taken] : other.passes) {
            passes[which] = taken;
            if (!rounds.empty()) rounds.front().samples.emplace_back(name_of(which), taken.samples);
        }
    }

    /// Null if there is no such key.
    [[nodiscard]] series const* find(std::string_view key) const {
        auto const found = std::ranges::find_if(
            keys, [&](series const& held) { return held.describes.key == key; });
        return found != keys.end() ? &*found : nullptr;
    }

    /// What divides a counter's sample. Wall time is of all threads' iterations side by side.
    [[nodiscard]] double iterations_of(series const& key) const {
        return static_cast<double>(passes.at(key.taken_in).iterations) /
               static_cast<double>(&key == keys.data() ? threads : 1);
    }

    /// Each untraced sample's wall time in seconds.
    [[nodiscard]] std::vector<double> wall_times() const {
        return keys.empty() ? std::vector<double>{} : keys.front().numbers();
    }

    /// Their sum.
    [[nodiscard]] double timed() const {
        auto const all = wall_times();
        return std::accumulate(all.begin(), all.end(), 0.0);
    }

    [[nodiscard]] series const& clock() const { return keys.at(clock_position); }

    /// The key with that trait which is set in a sample of that pass. Null if there is none.
    [[nodiscard]] series const* mark_on(pass which, std::size_t sample, trait meaning) const {
        auto const found = std::ranges::find_if(keys, [&](series const& mark) {
            return has(mark.describes.traits, meaning) && mark.taken_in == which &&
                   sample < mark.values.size() &&
                   (is_true(mark.values[sample]) || number_of(mark.values[sample]) > 0);
        });
        return found != keys.end() ? &*found : nullptr;
    }

    /// What figures are taken of: a copy in which each disturbed sample is null, with the reason.
    [[nodiscard]] sample_set undisturbed() const {
        sample_set rest = *this;
        for (auto const& [which, taken] : passes) {
            for (std::size_t sample = 0; sample < taken.samples; ++sample) {
                series const* const mark = mark_on(which, sample, trait::marks_disturbed);
                if (mark == nullptr) continue;
                for (auto& key : rest.keys) {
                    if (key.taken_in != which || sample >= key.values.size() ||
                        tells_conditions(key.describes.traits) || is_null(key.values[sample]))
                        continue;
                    key.values[sample] = {};
                    key.why_missing = why_left_out(mark->describes.key);
                }
            }
        }
        return rest;
    }

    /// One sample's seconds by the clock. Empty where that is null, or only a lower bound.
    [[nodiscard]] std::optional<double> clock_reading(std::size_t sample) const {
        if (clock().from != origin::harness &&
            mark_on(clock().taken_in, sample, trait::marks_incomplete) != nullptr)
            return std::nullopt;
        return number_of(clock().values.at(sample));
    }

    /// Each sample's time for one iteration, by the clock, from the sample `begin` up to `end`.
    [[nodiscard]] std::vector<double> times(std::size_t begin = 0,
                                            std::size_t end = ~std::size_t{}) const {
        std::vector<double> known;
        for (; !keys.empty() && begin < std::min(end, clock().values.size()); ++begin) {
            if (auto const total = clock_reading(begin))
                known.push_back(*total / iterations_of(clock()));
        }
        return known;
    }

    /// The same for each round. One that took no sample has none.
    [[nodiscard]] std::vector<std::vector<double>> times_by_round() const {
        std::vector<std::vector<double>> parts;
        std::size_t begin = 0;
        for (auto const& round : rounds) {
            std::size_t end = begin;
            for (auto const& [name, count] : round.samples) {
                if (name == name_of(clock().taken_in)) end += count;
            }
            parts.push_back(times(begin, end));
            begin = end;
        }
        return parts;
    }

    [[nodiscard]] bool has_keys_of(sample_set const& other) const {
        auto const name = [](series const& key) { return key.describes.key; };
        return std::ranges::equal(keys, other.keys, {}, name, name);
    }

    /// Adds the samples of one more round. The first call stays that of the first. False, with
    /// nothing added, if the two have other keys. A round that `failed` may lack the last ones.
    bool add_round(sample_set later, bool failed = false) {
        if (later.rounds.empty()) later.rounds.emplace_back();
        round_description& round = later.rounds.front();
        for (auto const& [which, taken] : later.passes)
            round.samples.emplace_back(name_of(which), taken.samples);
        for (auto const& key : later.keys) {
            if (key.describes.percentile != 0)
                round.pooled.emplace_back(key.describes.key, key.pooled());
        }
        if (rounds.empty()) return *this = std::move(later), true;

        if (failed && !later.keys.empty()) later.fill_up_with_nulls(keys);
        if (!has_keys_of(later)) return false;
        for (std::size_t i = 0; i < keys.size(); ++i) {
            series& added = later.keys[i];
            std::ranges::move(added.values, std::back_inserter(keys[i].values));
            for (auto const& [index, part] : added.pool) keys[i].add_to_pool(part);
            if (!added.why_missing.empty()) keys[i].why_missing = added.why_missing;
        }
        for (auto const& [which, taken] : later.passes) {
            auto& all = passes[which];
            all = {taken.iterations, all.samples + taken.samples,
                   all.after_cupti || taken.after_cupti};
        }
        for (auto const& [text, its_kind] : later.warnings) warn(text, its_kind);
        delayed_samples += later.delayed_samples;
        rounds.push_back(std::move(round));
        return true;
    }

    /// Rates and reported values come at the end of a round, which this one did not reach.
    void fill_up_with_nulls(std::vector<series> const& whole) {
        while (keys.size() < whole.size()) {
            series const& lacking = whole[keys.size()];
            series& added =
                keys.emplace_back(series{lacking.describes, lacking.taken_in, lacking.from});
            if (auto const taken = passes.find(lacking.taken_in); taken != passes.end())
                added.values.resize(taken->second.samples);
            if (!added.values.empty()) added.why_missing = "its round failed";
        }
    }
};

} // namespace runsheet::detail
