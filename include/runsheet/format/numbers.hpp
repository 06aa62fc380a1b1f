#pragma once
// Numbers and durations as decimal text, the same in every locale.
#include <runsheet/format/digits.hpp>
#include <runsheet/schema/members/units.hpp>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

namespace runsheet::detail {

/// The most characters that `write_number` touches.
inline constexpr std::size_t number_room = 128;

using uint128 = __uint128_t;

/// The k for which `up` over `down` is 10^k, if there is one.
constexpr std::optional<int> decimal_exponent_of(std::intmax_t up, std::intmax_t down) {
    int exponent = 0;
    for (; up % 10 == 0; up /= 10) ++exponent;
    for (; down % 10 == 0; down /= 10) --exponent;
    return up == 1 && down == 1 ? std::optional{exponent} : std::nullopt;
}

template <class Period>
inline constexpr auto decimal_exponent = decimal_exponent_of(Period::num, Period::den);

/// Long division. It is exact where the fraction ends, and stops at 40 digits where it recurs.
inline char* write_quotient(char* at, uint128 numerator, std::uint64_t denominator) {
    char* const first = at;
    uint128 whole = numerator / denominator;
    for (; at == first || whole != 0; whole /= 10) *at++ = static_cast<char>('0' + whole % 10);
    std::reverse(first, at);

    std::uint64_t odd_part = denominator >> std::countr_zero(denominator);
    while (odd_part % 5 == 0) odd_part /= 5;
    uint128 rest = numerator % denominator;
    if (rest != 0) *at++ = '.';
    for (int digits = odd_part == 1 ? 64 : 40; rest != 0 && digits > 0; --digits) {
        *at++ = static_cast<char>('0' + rest * 10 / denominator);
        rest = rest * 10 % denominator;
    }
    return at;
}

template <class Period, std::integral Rep>
char* write_seconds(char* at, Rep ticks) {
    std::uint64_t const size = write_sign(at, ticks);
    constexpr auto per_second = static_cast<std::uint64_t>(Period::den);
    if constexpr (Period::num == 1 && 1'000'000'000 % per_second == 0) {
        std::uint64_t const whole = size / per_second;
        auto const nanoseconds =
            static_cast<std::uint32_t>((size - whole * per_second) * (1'000'000'000 / per_second));
        if (whole < 10) [[likely]] {
            *at++ = static_cast<char>('0' + whole);
        } else {
            at = write_unsigned(at, whole);
        }
        *at = '.';
        return nanoseconds == 0 ? at : nine_digits::of(nanoseconds).write(at + 1);
    } else {
        return write_quotient(at, uint128{size} * Period::num, per_second);
    }
}

/// Writes `value` times 10^`shift` by moving the exponent, so that no digit is rounded.
template <std::floating_point Rep>
char* write_shifted(char* at, Rep value, int shift) {
    char* const limit = at + number_room;
    char* const end = std::to_chars(at, limit, value, std::chars_format::scientific).ptr;
    char* const mark = std::find(at, end, 'e');
    int exponent = 0;
    std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, exponent);
    exponent += shift;
    return value == 0 || exponent == 0 ? mark : std::to_chars(mark + 1, limit, exponent).ptr;
}

/// Writes what `to_chars` would for a number with few decimals, which that is slowest at. Null for
/// any other.
template <class = if_used>
char* write_short_decimal(char* at, double value) {
    if (std::abs(value) < 0.001 || std::abs(value) >= 1e5) return nullptr;
    double const volatile divisor = 1e6; // Or -ffast-math would not divide.
    auto const millionths = static_cast<std::int64_t>(value * 1e6 + std::copysign(0.5, value));
    return static_cast<double>(millionths) / divisor == value
               ? write_seconds<std::micro>(at, millionths)
               : nullptr;
}

/// Writes the value in its key's unit and returns the end; nullptr for NaN and infinity.
template <quantity T>
char* write_number(char* at, T const& value) {
    auto number = detail::to_number(value);
    if constexpr (std::is_integral_v<number_t<T>>) {
        if constexpr (duration<T>) {
            return write_seconds<typename T::period>(at, number);
        } else {
            std::uint64_t const size = write_sign(at, number);
            return write_unsigned(at, size);
        }
    } else {
        if constexpr (duration<T>) {
            constexpr auto shift = decimal_exponent<typename T::period>;
            if constexpr (!shift) {
                number = std::chrono::duration<number_t<T>>{value}.count();
            } else if constexpr (*shift != 0) {
                return is_finite(number) ? write_shifted(at, number, *shift) : nullptr;
            }
        }
        if (!is_finite(number)) return nullptr;
        if constexpr (std::same_as<number_t<T>, double>) {
            if (char* const end = write_short_decimal(at, number)) return end;
        }
        // As plain digits this would be an integer past 64 bits, which some parsers refuse.
        if (std::abs(number) >= number_t<T>{0x1p63F})
            return std::to_chars(at, at + number_room, number, std::chars_format::scientific).ptr;
        return std::to_chars(at, at + number_room, number).ptr;
    }
}

} // namespace runsheet::detail
