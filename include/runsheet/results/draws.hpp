#pragma once

// What a result gives for a key: a draw for each process, and the one figure that stands for them.

#include <runsheet/results/noise.hpp>
#include <runsheet/results/times.hpp>
#include <runsheet/results/waiting.hpp>
#include <runsheet/schema/callback.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// One sample's value for one iteration. A rate counts for as long as it lasted.
struct weighed_sample {
    double value;
    double weight;
};

/// One process's value. Its samples share a memory layout and a moment, so they are one draw.
struct draw {
    double value = 0;
    double error = 0; ///< The standard error, by the scatter of its samples alone.
    double wait = 0;  ///< The share of it that may be a wait for another program.
    /// The logarithm of how slow the machine was, on a scale that is the same in every process.
    std::optional<double> slowness{};
    std::int64_t turn = 0;    ///< Unless 0, equal for draws that were taken back to back.
    std::size_t run = 0;      ///< Tells the runs of one side apart.
    double calls = 0;         ///< Of the body, in its samples. 0 if that is not known.
    double earlier_calls = 0; ///< Before its first sample. 0 if that is not known.
    /// Only where they are so uneven that it matters which calls were made.
    std::vector<weighed_sample> samples{};
    double waited = 0; ///< The share of its wall time that may be such a wait, even if left out.
    /// The logarithm of its round's handoff time, which says how far apart its CPUs were.
    std::optional<double> distance{};
};

using draws = std::vector<draw>;

/// The mean of equal values is that very value. There is at least one.
inline double mean_of_samples(std::span<weighed_sample const> samples) {
    double sum = 0, weights = 0;
    for (auto const& [value, weight] : samples) {
        sum += (value - samples.front().value) * weight;
        weights += weight;
    }
    return samples.front().value + sum / weights;
}

inline std::vector<double> values_of(draws const& all) {
    std::vector<double> values(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) values[i] = all[i].value;
    return values;
}

/// A rate that the harness gave by the experiment's clock, or its share of a peak.
inline bool is_rate_by_clock(result const& of, metric const& key) {
    metric const* const clock = clock_of(of);
    return of.from == tool::runsheet && key.higher_is_better && key.combines_as == kind::gauge &&
           (key.from == origin::harness || key.unit.ends_with("/s")) && clock != nullptr &&
           key.pass == clock->pass && key.numbers.size() == clock->numbers.size();
}

/// A draw with what its round says of the machine. `round` is null where the file does not say.
inline draw draw_in(round_description const* round, double value, double wait = 0) {
    draw made{.value = value, .wait = wait};
    if (round == nullptr) return made;
    made.turn = round->turn.value_or(0);
    if (round->reference_time_s > 0)
        made.slowness = std::log(round->reference_time_s.value_or(1)) - std::log1p(-wait);
    return made;
}

/// The same for a key's samples. Only the untraced ones are known to have used several threads,
/// and not a first call or a compile.
inline draw draw_of_samples(metric const& key, round_description const* round, double value,
                            double wait = 0) {
    draw made = draw_in(round, value, wait);
    if (round != nullptr && round->handoff_time_s > 0 && key.is_untraced())
        made.distance = std::log(round->handoff_time_s.value_or(1));
    return made;
}

/// For a figure whose own wait for a CPU is not known, that of its round's samples stands in.
inline double wait_beside(round_description const* round) {
    return round != nullptr ? std::min(round->cpu_wait.value_or(0), 0.99) : 0;
}

/// Null unless the file describes that many rounds.
inline round_description const* round_among(result const& of, std::size_t index,
                                            std::size_t count) {
    return of.rounds.size() == count ? &of.rounds[index] : nullptr;
}

/// Reads a key's samples for one iteration. Wall time, and rates by it, lose the wait for a CPU.
class key_reader {
public:
    key_reader(result const& of, metric const& key)
        : of_{&of}, key_{&key}, clock_{clock_of(of)}, iterations_{iterations_of(key, of)},
          is_rate_{is_rate_by_clock(of, key)},
          is_by_wall_{is_rate_ ? clock_->key == total_wall_key
                               : key.key == total_wall_key || key.key == wall_key} {}

    /// Calls `visit` with each round's draw, which still has all its samples that count.
    void each_round(callback<void(draw&)> const& visit) const {
        std::size_t const count = std::max<std::size_t>(key_->round_sizes.size(), 1);
        for (std::size_t round = 0, begin = 0; round < count; ++round) {
            std::size_t const size =
                key_->round_sizes.empty() ? key_->numbers.size() : key_->round_sizes[round];
            draw own = read(round_among(*of_, round, count), begin, begin + size);
            if (!own.samples.empty()) visit(own);
            begin += size;
        }
    }

    /// For a tool that kept no samples.
    [[nodiscard]] draws reported(figures const& given) const {
        auto value = given.mean ? given.mean : given.median;
        if (key_->combines_as == kind::peak) value = given.max;
        if (!value) return {};
        round_description const* const round = round_among(*of_, 0, 1);
        double const share = is_by_wall_ && round != nullptr ? 1 - round->cpu_wait.value_or(0) : 1;
        draws one(1, draw_of_samples(*key_, round, *value * share / iterations_));
        one[0].waited = 1 - share;
        if (given.count >= 2)
            one[0].error = given.deviation.value_or(0) * share / iterations_ /
                           std::sqrt(given.count.value_or(1));
        return one;
    }

private:
    [[nodiscard]] draw read(round_description const* round, std::size_t begin,
                            std::size_t end) const {
        bool const is_timed = round != nullptr && key_->is_untraced();
        bool const is_cpu_time = key_->key == total_cpu_key || key_->key == cpu_key;
        round_waiting const waiting{
            *of_, is_timed && !is_cpu_time ? round->cpu_wait.value_or(0) : 0, begin, end};
        draw made = draw_of_samples(*key_, round, 0,
                                    key_->is_in(pass::reported) ? wait_beside(round)
                                    : is_by_wall_               ? waiting.left_in()
                                                                : waiting.in_all());
        if (is_by_wall_) made.waited = waiting.in_all();
        made.calls = static_cast<double>(end - begin) * key_->iterations.value_or(0);
        if (is_timed) made.earlier_calls = static_cast<double>(round->earlier_calls);
        made.samples.reserve(end - begin);
        for (std::size_t at = begin; at < end; ++at) {
            auto const value = key_ == clock_ ? counted_time(*of_, *key_, at) : key_->number(at);
            double const own = is_by_wall_ ? waiting.own_share(at) : 1;
            double const weight = is_rate_ ? clock_->number(at).value_or(0) * own : 1;
            if (value && weight > 0)
                made.samples.push_back(
                    {(is_rate_ ? *value / own : *value * own) / iterations_, weight});
        }
        return made;
    }

    result const* of_;
    metric const* key_;
    metric const* clock_;
    double iterations_;
    bool is_rate_;
    bool is_by_wall_;
};

/// A round gives the mean of its calls, so a cost that comes in stalls is in it. For a peak it
/// gives the greatest, and for a percentile that of all its values.
[[gnu::noinline]] inline draws draws_of(result const& of, metric const& key) {
    if (key.reported) return key_reader{of, key}.reported(*key.reported);
    draws all;
    if (key.pooled || key.is_percentile) {
        for (std::size_t const count = key.round_pooled.size();
             double const value : key.round_pooled) {
            round_description const* const round = round_among(of, all.size(), count);
            all.push_back(draw_of_samples(key, round, value, wait_beside(round)));
        }
        if (all.empty() && key.pooled) all.push_back({*key.pooled});
        return all;
    }
    key_reader{of, key}.each_round([&](draw& own) {
        own.value = mean_of_samples(own.samples);
        double squares = 0, farthest = 0, greatest = own.value;
        for (auto const& sample : own.samples) {
            squares += (sample.value - own.value) * (sample.value - own.value);
            farthest = std::max(farthest, std::abs(sample.value - own.value));
            greatest = std::max(greatest, sample.value);
        }
        auto const count = static_cast<double>(own.samples.size());
        if (count > 1) own.error = std::sqrt(squares / (count * (count - 1)));
        if (key.combines_as == kind::peak || own.earlier_calls == 0 ||
            farthest <= std::abs(own.value) / 4)
            own.samples = std::vector<weighed_sample>{};
        if (key.combines_as == kind::peak) own.value = greatest;
        all.push_back(std::move(own));
    });
    return all;
}

/// What every table shows for a key, for one iteration: the middle of its draws. A peak and a
/// percentile are of all rounds together.
[[gnu::noinline]] inline std::optional<double> figure_of(result const& of, metric const& key) {
    if (key.pooled || key.is_percentile) return key.pooled;
    auto const values = values_of(draws_of(of, key));
    if (values.empty()) return std::nullopt;
    return key.combines_as == kind::peak ? std::ranges::max(values) : middle_of(values);
}

/// None for a result that measured nothing.
inline draws time_draws(result const& of) {
    metric const* const clock = clock_of(of);
    return clock != nullptr ? draws_of(of, *clock) : draws{};
}

/// The one time of a result: seconds for one iteration, by its clock.
inline std::optional<double> time_of(result const& of) {
    metric const* const clock = clock_of(of);
    return clock != nullptr ? figure_of(of, *clock) : std::nullopt;
}

/// The same in each sample that counts, for each round that has any.
inline std::vector<std::vector<double>> times_by_round(result const& of) {
    std::vector<std::vector<double>> rounds;
    if (clock_of(of) == nullptr) return rounds;
    key_reader{of, *clock_of(of)}.each_round([&](draw& own) {
        rounds.emplace_back();
        for (auto const& sample : own.samples) rounds.back().push_back(sample.value);
    });
    return rounds;
}

inline std::vector<double> times_of(result const& of) {
    std::vector<double> all;
    for (auto const& round : times_by_round(of)) all.insert(all.end(), round.begin(), round.end());
    return all;
}

inline std::optional<double> noise_of(result const& of) {
    return noise_between(values_of(time_draws(of)));
}

} // namespace runsheet::detail
