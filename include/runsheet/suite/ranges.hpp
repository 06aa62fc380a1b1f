#pragma once
// Evenly spaced values for an axis. The built-in functions spare a benchmark file <cmath>.
#include <runsheet/schema/if_used.hpp>
#include <runsheet/schema/members/units.hpp>

#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <vector>

namespace runsheet {
namespace detail {

inline constexpr std::size_t most_experiments = 1'000'000;

template <class T>
concept spaced_value = plain_number<T> || duration<T>;

/// To that many digits, so that three steps of 0.1 are 0.3.
inline long double tidied(long double value, int digits = 12) {
    if (value == __builtin_floorl(value)) return value;
    long double const scale = __builtin_powl(
        10.0L, digits - 1 - __builtin_floorl(__builtin_log10l(__builtin_fabsl(value))));
    return __builtin_roundl(value * scale) / scale;
}

template <class = if_used>
inline void append_to_range(std::vector<long double>& values, long double value) {
    if (values.size() == most_experiments)
        throw std::invalid_argument{"a range has over 1,000,000 values; give it a larger step"};
    values.push_back(value);
}

template <class = if_used>
inline std::vector<long double> geometric_values(long double first, long double last,
                                                 long double factor) {
    bool const goes_up = first >= 0 && first <= last && factor > 1;
    if (!goes_up)
        throw std::invalid_argument{
            "a geometric range goes up from 0 or more, by a factor above 1"};
    std::vector<long double> values;
    long double next = first;
    while (tidied(next) < tidied(last)) {
        append_to_range(values, tidied(next));
        next = next == 0 ? 1 : next * factor;
    }
    values.push_back(last);
    return values;
}

template <class = if_used>
inline std::vector<long double> dense_values(long double first, long double last,
                                             long double step) {
    bool const goes_up = first <= last && step > 0;
    if (!goes_up) throw std::invalid_argument{"a dense range goes up, by a step above 0"};
    std::vector<long double> values;
    long double next = first;
    while (next <= last + step * 1e-9L) {
        append_to_range(values, __builtin_fabsl(next) < step * 1e-9L ? 0 : tidied(next));
        next = first + step * static_cast<long double>(values.size());
    }
    return values;
}

/// A number itself, or a duration as a count of `T`'s ticks.
template <spaced_value T, spaced_value Given>
long double count_in(Given value) {
    if constexpr (duration<T>) {
        return static_cast<long double>(T{value}.count());
    } else {
        return tidied(static_cast<long double>(value), std::is_same_v<Given, float> ? 6 : 15);
    }
}

/// Values that are equal once they are whole are given once.
template <spaced_value T>
std::vector<T> values_as(std::vector<long double> const& counts) {
    std::vector<T> values;
    for (long double const count : counts) {
        T const value = from_number<T>(static_cast<number_t<T>>(
            std::is_integral_v<number_t<T>> ? __builtin_roundl(count) : count));
        if (values.empty() || values.back() != value) values.push_back(value);
    }
    return values;
}

} // namespace detail

/// `first`, `first * factor` and so on, and then `last`, whether or not a step meets it. Throws
/// `std::invalid_argument` unless those go up. After 0 comes 1.
template <detail::spaced_value First, detail::spaced_value Last,
          class T = std::common_type_t<First, Last>>
[[nodiscard]] std::vector<T> geometric(First first, Last last, double factor = 2) {
    using detail::count_in;
    return detail::values_as<T>(
        detail::geometric_values(count_in<T>(first), count_in<T>(last), factor));
}

/// `first`, `first + step` and so on, up to `last`. Throws `std::invalid_argument` unless those go
/// up.
template <detail::spaced_value First, detail::spaced_value Last, detail::spaced_value Step = First,
          class T = std::common_type_t<First, Last, Step>>
[[nodiscard]] std::vector<T> dense(First first, Last last, Step step = Step{1}) {
    using detail::count_in;
    return detail::values_as<T>(
        detail::dense_values(count_in<T>(first), count_in<T>(last), count_in<T>(step)));
}

} // namespace runsheet
