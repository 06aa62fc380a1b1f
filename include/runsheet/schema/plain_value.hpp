#pragma once

// A value of any member's or axis's type, in a form that costs its file little to make.

#include <runsheet/schema/field.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

namespace runsheet::detail {

/// `single` is a `float`, which has fewer digits to write.
enum class value_form : std::uint8_t { null, flag, whole, single, real, text, labelled };

/// One tick of a duration, in seconds. Any other type has 0.
struct tick_length {
    std::intmax_t num = 0;
    std::intmax_t den = 1;
};

/// It owns nothing.
struct plain_value {
    value_form form = value_form::null;
    long double number = 0; ///< It holds any integer of 64 bits. Of a duration, its ticks.
    tick_length tick{};
    std::string_view text{};
};

/// A number of `T`'s sort, such as a sum that a `T` has no room for.
template <quantity T>
constexpr plain_value plain_like(long double number) {
    using held = number_t<T>;
    plain_value value{std::is_integral_v<held> ? value_form::whole : value_form::real, number};
    if (std::same_as<held, float> && static_cast<float>(number) == number)
        value.form = value_form::single;
    if constexpr (duration<T>) value.tick = {T::period::num, T::period::den};
    return value;
}

/// A time point is its time since the epoch, and an enum its name. Labels are left to the caller.
template <class T>
constexpr plain_value plain([[maybe_unused]] T const& value) {
    if constexpr (quantity<T>) {
        return plain_like<T>(static_cast<long double>(detail::to_number(value)));
    } else if constexpr (system_time<T>) {
        return detail::plain(value.time_since_epoch());
    } else if constexpr (described_enum<T>) {
        char const* const name = enumerator_name(value);
        return name != nullptr ? detail::plain(name)
                               : detail::plain(+static_cast<std::underlying_type_t<T>>(value));
    } else if constexpr (labelled_values<T>) {
        return {value_form::labelled};
    } else if constexpr (std::same_as<T, bool>) {
        return {value_form::flag, value ? 1.0L : 0.0L};
    } else if constexpr (std::same_as<T, std::nullopt_t>) {
        return {};
    } else {
        return {value_form::text, 0, {}, std::string_view{value}};
    }
}

} // namespace runsheet::detail
