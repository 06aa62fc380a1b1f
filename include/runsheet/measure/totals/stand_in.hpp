#pragma once
// A row has no room for the totals of many calls, yet derived metrics need a row. So they are
// worked out on rows that stand in for the sample, and a figure counts if two of those agree on it.
#include <runsheet/results/reading.hpp>
#include <runsheet/schema/columns.hpp>

#include <algorithm>
#include <boost/describe/enum.hpp>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// - `one_call` has each member's mean, rounded away from 0, and whole distributions.
/// - `varied` has twice the total in place of what was rounded, and distributions twice over.
/// - `all_calls` has the totals, and `twice` has twice those.
/// - `other_gauges` is `one_call`, with another value in each gauge that may not have been set.
BOOST_DEFINE_ENUM_CLASS(stand_in, one_call, other_gauges, all_calls, varied, twice)

/// A declared gauge that ends as it began may have been set to that value. To find out, the harness
/// has it begin with another.
enum class gauges_begin : std::uint8_t { as_declared, marked };

/// That other value. It is negative if it can be, so that `std::max` with 0 replaces it.
template <quantity T>
constexpr T gauge_mark() {
    return from_number<T>(static_cast<number_t<T>>(std::is_signed_v<number_t<T>> ? -85 : 85));
}

/// What a member holds in a stand-in, if so many `calls` left `total` in it. A total that has no
/// room differs between each pair of stand-ins, so that no figure can rest on it.
template <quantity T>
T stand_in_value(long double total, std::uint64_t calls, stand_in which) {
    using number = number_t<T>;
    constexpr number half = std::numeric_limits<number>::max() / 2;
    long double const mean = total / static_cast<long double>(calls);
    long double one = mean;
    if constexpr (std::is_integral_v<number>) {
        one = std::clamp<long double>(mean < 0 ? std::floor(mean) : std::ceil(mean),
                                      std::numeric_limits<number>::min(),
                                      std::numeric_limits<number>::max());
    }
    bool const fits = std::abs(total) <= half || !is_finite(static_cast<double>(total));
    long double value = one;
    if (which == stand_in::all_calls && fits) value = total;
    if (which == stand_in::twice || (which == stand_in::varied && one != mean))
        value = fits ? 2 * total : half;
    return from_number<T>(static_cast<number>(value));
}

/// Exact where 64 bits hold it.
template <quantity T>
stored_value stored_total(long double total) {
    auto const as = [&]<class Number>(Number) {
        if constexpr (duration<T>) {
            return to_stored(
                std::chrono::duration<Number, typename T::period>{static_cast<Number>(total)});
        } else {
            return to_stored(static_cast<Number>(total));
        }
    };
    if constexpr (std::is_integral_v<number_t<T>>) {
        if (total >= -0x1p63L && total < 0x1p63L) return as(std::int64_t{});
        return total > 0 && total < 0x1p64L ? as(std::uint64_t{}) : as(double{});
    } else {
        // So that one call's 0.1f is written as 0.1.
        return static_cast<number_t<T>>(total) == total ? as(number_t<T>{}) : as(double{});
    }
}

/// What a stand-in gives for each key.
struct stand_in_readings {
    std::vector<reading> readings;
    sample_info info;

    template <class = if_used>
    void move_to(std::vector<reading>& out, sample_info& whole) {
        for (auto& one : readings) out.push_back(std::move(one));
        whole.missing.merge(info.missing);
    }
};

/// A number or labelled values, multiplied by `times` and divided by `parts`.
template <class = if_used>
stored_value rescaled(stored_value const& value, double times, double parts = 1) {
    auto const of = [&](double number) {
        double const scaled = number * times / parts;
        return scaled == std::floor(scaled) ? stored_total<std::int64_t>(scaled)
                                            : to_stored(scaled);
    };
    if (value.form == stored_form::number) return times == parts ? value : of(value.nearest);
    stored_value all = value;
    all.by_label.clear();
    for (auto const& [label, sum] : value.by_label)
        all.add_label(label, sum.digits.empty() ? stored_value{} : of(sum.nearest));
    return all;
}

/// To 1%, which lets a guard such as `hits / (lookups + 1)` pass for a ratio.
template <class = if_used>
bool are_alike(stored_value const& one, stored_value const& other) {
    auto const close = [](auto const& left, auto const& right) {
        return std::abs(left.nearest - right.nearest) <= 0.01 * std::abs(left.nearest);
    };
    auto const same_label = [&](auto const& left, auto const& right) {
        return left.first == right.first && close(left.second, right.second);
    };
    if (one.form != other.form || one.form == stored_form::text) return one == other;
    return close(one, other) &&
           std::equal(one.by_label.begin(), one.by_label.end(), other.by_label.begin(),
                      other.by_label.end(), same_label);
}

/// The readings of the mean call, in which each derived key has its value for the sample. That
/// does not depend on the number of `calls`, but for a counter, which is their total.
template <class = if_used>
[[gnu::cold]] stand_in_readings
with_derived_keys(std::span<column const> keys, std::uint64_t calls,
                  std::function<stand_in_readings(stand_in)> const& read) {
    stand_in_readings sample = read(stand_in::one_call);
    if (std::none_of(keys.begin(), keys.end(), [](auto const& key) { return key.is_derived; }))
        return sample;
    auto const other_gauges = read(stand_in::other_gauges).readings;
    auto all = read(stand_in::all_calls);
    auto const varied = read(stand_in::varied).readings, twice = read(stand_in::twice).readings;
    for (std::size_t i = 0; i < keys.size(); ++i) {
        if (!keys[i].is_derived) continue;
        reading& chosen = sample.readings[i];
        bool const is_untouched = chosen.value != other_gauges[i].value;
        stored_value const total = all.readings[i].value;
        double parts = 1;
        if (calls != 1 && chosen.value != varied[i].value) {
            chosen = all.readings[i];
            sample.info.missing.erase(std::string{keys[i].key});
            sample.info.missing.insert(all.info.missing.extract(std::string{keys[i].key}));
            if (!are_alike(total, twice[i].value)) parts = static_cast<double>(calls);
            if (parts != 1 && !are_alike(rescaled(total, 2), twice[i].value)) {
                chosen = {};
                sample.info.missing.insert_or_assign(
                    std::string{keys[i].key},
                    "the calls differ, and their totals do not give it or do not fit their "
                    "members; assign it to a member in the body");
            }
        }
        bool const adds_up =
            keys[i].combines_as == kind::counter || keys[i].combines_as == kind::tally;
        chosen.value = rescaled(chosen.value, adds_up ? static_cast<double>(calls) : 1, parts);
        chosen.is_untouched = is_untouched;
    }
    return sample;
}

} // namespace runsheet::detail
