#pragma once
// Amounts for each second, by the experiment's clock, and their shares of a peak.
#include <runsheet/format/lists.hpp>
#include <runsheet/format/wire.hpp>
#include <runsheet/results/noise.hpp>
#include <runsheet/results/sample_set.hpp>

#include <cstddef>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail {

inline constexpr std::string_view rate_suffix = "_per_s";

/// Adds a key that divides an amount of all threads by the clock's time. There is an amount for the
/// first call, and one for each of the clock's samples.
inline void add_rate(sample_set& set, std::string_view key, std::string_view unit,
                     std::optional<double> first,
                     std::vector<std::optional<double>> const& amounts) {
    series& rates = set.add_key({key, {}, unit, value_class::real, kind::gauge, true},
                                set.clock().taken_in, origin::harness);
    series const& clock = set.clock();
    // The body's own clock is a sum over threads that ran side by side.
    bool const sums_threads = clock.from == origin::body;
    auto const rate = [&](std::optional<double> amount, std::optional<double> time) {
        if (amount && time)
            return to_stored(*amount * static_cast<double>(sums_threads ? set.threads : 1) / *time);
        return stored_value{};
    };
    if (clock.first_call) rates.first_call = rate(first, clock.first_number());
    for (std::size_t i = 0; i < amounts.size(); ++i)
        rates.values.push_back(rate(amounts[i], set.clock_reading(i)));
    if ((rates.first_call && !rates.first_number()) || rates.numbers().size() != amounts.size())
        rates.why_missing =
            "the amount or the time had no finite value, or the clock did not advance";
}

/// For an amount that is the same in every iteration.
inline void add_throughput(sample_set& set, std::string_view key, std::string_view unit,
                           std::optional<double> amount) {
    auto const of = [&](std::uint64_t iterations) {
        return amount ? std::optional{*amount * static_cast<double>(iterations)} : std::nullopt;
    };
    pass_description const& taken = set.passes.at(set.clock().taken_in);
    add_rate(set, key, unit, of(set.threads), std::vector(taken.samples, of(taken.iterations)));
}

/// For each member that is a `rate`. One from another pass than the clock's is taken at its mean.
inline void add_member_rates(sample_set& set) {
    for (std::size_t i = 0, stored = set.keys.size(); i < stored; ++i) {
        if (set.keys[i].describes.per_second_key.empty()) continue;
        series const counted = set.keys[i]; // Adding a key moves the others.
        column const& key = counted.describes;
        if (counted.taken_in == set.clock().taken_in) {
            std::vector<std::optional<double>> amounts;
            amounts.reserve(counted.values.size());
            for (auto const& value : counted.values) amounts.push_back(number_of(value));
            add_rate(set, key.per_second_key, key.per_second_unit, counted.first_number(), amounts);
        } else if (!rules_of(counted.taken_in).in_every_round) {
            set.warn(std::string{key.key} + " gives no rate, since only one round measures it");
        } else {
            auto const totals = counted.numbers();
            add_throughput(set, key.per_second_key, key.per_second_unit,
                           std::accumulate(totals.begin(), totals.end(), 0.0) /
                               static_cast<double>(totals.size()) / set.iterations_of(counted));
        }
        if (column& rate = set.keys.back().describes;
            rate.key == key.per_second_key && has(key.traits, trait::no_better_direction))
            rate.traits = trait::no_better_direction;
    }
}

/// Adds `flops_of_peak_percent` for `flops_per_s`. Throws if that is no rate of this experiment.
inline void add_share_of_peak(sample_set& set, std::string const& key, double peak) {
    std::vector<std::string_view> names;
    for (auto const& held : set.keys) {
        if (held.from == origin::harness && held.describes.key.ends_with(rate_suffix))
            names.push_back(held.describes.key);
    }
    if (std::ranges::count(names, key) == 0) {
        throw std::logic_error{"state.peak_rate names " + key +
                               ", which is no rate; the rates are " + first_few(names, 12)};
    }
    if (!(peak > 0)) throw std::logic_error{"the peak of " + key + " must be above 0"};
    series const rates = *set.find(key);
    series& shares =
        set.add_key({kept_text(key.substr(0, key.size() - rate_suffix.size()) + "_of_peak_percent"),
                     {},
                     {},
                     value_class::real,
                     kind::gauge,
                     true},
                    rates.taken_in, origin::harness);
    for (auto const& value : rates.values) {
        auto const rate = number_of(value);
        shares.values.push_back(rate ? to_stored(100 * *rate / peak) : stored_value{});
    }
    if (shares.numbers().size() != shares.values.size()) shares.why_missing = rates.why_missing;
    if (median(shares.numbers()) > 100) {
        set.warn(key +
                 " is over 100% of its peak, so the amount is wrong, the work was not done, or "
                 "it came from a cache");
    }
}

} // namespace runsheet::detail
