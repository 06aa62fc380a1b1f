#pragma once

// Amounts for each second, by the experiment's clock, and their shares of a peak.

#include <runsheet/format/lists.hpp>
#include <runsheet/harness/sampling/round_record.hpp>
#include <runsheet/results/draws.hpp>
#include <runsheet/schema/concat.hpp>

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail {

inline constexpr column higher_gauge(std::string_view key, std::string_view unit) {
    return {key, unit, value_class::real, kind::gauge, true};
}

/// Adds a key that divides `amounts`, which are of all threads and in the clock's pass, by the
/// clock's time.
inline void add_rate(round_record& round, column const& added, metric const& amounts) {
    result& taken = round.taken;
    auto const in_pass = enumerator_named<pass>(clock_of(taken)->pass).value_or(pass::untraced);
    std::size_t const position = round.add(added, in_pass, origin::harness);
    metric& rates = taken.metrics[position];
    metric const& clock = *clock_of(taken);
    // The body's own clock is a sum over threads that ran side by side.
    double const clocks = clock.from == origin::body ? taken.threads : 1;
    auto const rate = [&](std::optional<double> amount, std::optional<double> time) {
        cell value = amount && time ? real_cell(*amount * clocks / *time) : cell{};
        if (is_null(value))
            rates.why_missing =
                "the amount or the time had no finite value, or the clock did not advance";
        return value;
    };
    rates.has_first_call = clock.has_first_call;
    if (clock.has_first_call) rates.first = rate(number_of(amounts.first), number_of(clock.first));
    for (std::size_t i = 0; i < amounts.numbers.size(); ++i)
        rates.add(rate(amounts.number(i), clock_reading(taken, clock, i)));
}

/// For an amount that is the same in every iteration.
inline void add_throughput(round_record& round, std::string_view key, std::string_view unit,
                           std::optional<double> amount, trait traits = trait::none) {
    auto const taken = pass_in(round.taken.passes, clock_of(round.taken)->pass);
    auto const in = [&](double iterations) {
        return amount ? real_cell(*amount * iterations) : cell{};
    };
    metric amounts;
    amounts.first = in(round.taken.threads);
    while (amounts.numbers.size() < taken.samples)
        amounts.add(in(static_cast<double>(taken.iterations)));
    column added = higher_gauge(key, unit);
    added.traits = traits;
    add_rate(round, added, amounts);
}

/// For each member that is a `rate`. One from another pass than the clock's is taken at its mean.
inline void add_member_rates(round_record& round) {
    for (std::size_t i = 0, stored = round.taken.metrics.size(); i < stored; ++i) {
        column const key = round.about(i); // Adding a key moves the others.
        if (key.per_second_key.empty()) continue;
        metric const counted = round.taken.metrics[i];
        column added = higher_gauge(key.per_second_key, key.per_second_unit);
        if (has(key.traits, trait::no_better_direction)) added.traits = trait::no_better_direction;
        if (counted.pass == clock_of(round.taken)->pass) {
            add_rate(round, added, counted);
        } else if (rules_of(enumerator_named<pass>(counted.pass).value_or(pass{})).in_every_round) {
            auto amount = mean(counted.known());
            if (amount) *amount /= iterations_of(counted, round.taken);
            add_throughput(round, added.key, added.unit, amount, added.traits);
        } else {
            round.taken.warn(concat({key.key, " gives no rate, since only one round measures it"}));
        }
    }
}

/// Where a round's rates are among its keys.
struct rate_keys {
    std::size_t begin;
    std::size_t end;
};

/// Adds `flops_of_peak_percent` for `flops_per_s`. Throws if that is no rate of this experiment.
inline void add_share_of_peak(result& round, rate_keys among, std::string const& key, double peak) {
    std::vector<std::string> names;
    for (auto at = among.begin; at != among.end; ++at) names.push_back(round.metrics[at].key);
    if (std::ranges::count(names, key) == 0) {
        fail<std::logic_error>({"state.peak_rate names ", key, ", which is no rate; the rates are ",
                                first_few(names, 12)});
    }
    if (!(peak > 0)) fail<std::logic_error>({"the peak of ", key, " must be above 0"});
    metric const rates = round.at(key);
    std::string const name =
        concat({key.substr(0, key.size() - std::string_view{"_per_s"}.size()), "_of_peak_percent"});
    metric& shares = add_key(round, higher_gauge(name, {}), rates.pass, origin::harness);
    for (std::size_t i = 0; i < rates.numbers.size(); ++i) {
        auto const rate = rates.number(i);
        shares.add(rate ? real_cell(100 * *rate / peak) : cell{});
        if (!rate) shares.why_missing = rates.why_missing;
    }
    if (figure_of(round, shares) > 100) {
        round.warn(concat({key, " is over 100% of its peak, so the amount is wrong, the work was "
                                "not done, or it came from a cache"}));
    }
}

} // namespace runsheet::detail
