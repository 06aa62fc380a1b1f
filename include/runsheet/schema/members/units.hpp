#pragma once
#include <bit>
#include <boost/mp11/algorithm.hpp>
#include <chrono>
#include <compare>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace runsheet {

/// Specialise to make `T` a unit type. Give it `suffix` (a `std::string_view` such as "_joules"),
/// `to_number(T)` and `from_number(number)`. An integer makes a counter, a float a gauge.
template <class T>
struct unit;

/// An amount of data. Its key ends in `_bytes`.
struct bytes {
    std::uint64_t count = 0;

    constexpr bytes& operator+=(bytes other) {
        count += other.count;
        return *this;
    }
    template <std::integral Integer>
    constexpr bytes& operator+=(Integer more) {
        return *this += bytes{static_cast<std::uint64_t>(more)};
    }
    friend constexpr bytes operator+(bytes left, bytes right) { return left += right; }
    friend constexpr auto operator<=>(bytes, bytes) = default;
};

template <>
struct unit<bytes> {
    static constexpr std::string_view suffix = "_bytes";
    static constexpr std::uint64_t to_number(bytes value) { return value.count; }
    static constexpr bytes from_number(std::uint64_t count) { return {count}; }
};

namespace detail {

/// Integers and floats of up to 64 bits, and long double. Characters and bool are not numbers.
template <class T>
concept plain_number = boost::mp11::mp_contains<
    boost::mp11::mp_list<signed char, unsigned char, short, unsigned short, int, unsigned, long,
                         unsigned long, long long, unsigned long long, float, double, long double>,
    T>::value;

template <class T>
concept duration = std::same_as<T, std::chrono::duration<typename T::rep, typename T::period>>;

/// Not a `unit`, since its number is in ticks, which only the writers turn into seconds.
template <class Duration>
struct tick_unit {
    static constexpr std::string_view suffix = "_s";
    static constexpr auto to_number(Duration value) { return value.count(); }
    static constexpr Duration from_number(typename Duration::rep ticks) { return Duration{ticks}; }
};

template <class T>
using unit_of = std::conditional_t<duration<T>, tick_unit<T>, unit<T>>;

template <class T>
concept has_unit = requires(T const& value) {
    std::string_view{unit_of<T>::suffix};
    { unit_of<T>::to_number(value) } -> plain_number;
    { unit_of<T>::from_number(unit_of<T>::to_number(value)) } -> std::same_as<T>;
};

/// A number, with or without a unit.
template <class T>
concept quantity = plain_number<T> || has_unit<T>;

template <class T>
concept system_time = std::same_as<T, std::chrono::sys_time<typename T::duration>>;

/// A float's bits without the sign, as a double. Tests on these survive the user's -ffast-math,
/// under which `std::isnan` is always false.
template <plain_number T>
constexpr std::uint64_t magnitude_bits(T number) {
    return std::bit_cast<std::uint64_t>(static_cast<double>(number)) << 1U >> 1U;
}

inline constexpr std::uint64_t infinity_bits = std::uint64_t{0x7FF} << 52U;

template <plain_number T>
constexpr bool is_nan(T number) {
    return std::is_floating_point_v<T> && magnitude_bits(number) > infinity_bits;
}

template <plain_number T>
constexpr bool is_finite(T number) {
    if constexpr (std::is_same_v<T, long double>) {
        return __builtin_isfinite(number); // Its range is wider than a double's.
    } else {
        return std::is_integral_v<T> || magnitude_bits(number) < infinity_bits;
    }
}

template <quantity T>
constexpr auto to_number(T const& value) {
    if constexpr (has_unit<T>) {
        return unit_of<T>::to_number(value);
    } else {
        return value;
    }
}

template <quantity T>
using number_t = decltype(detail::to_number(std::declval<T const&>()));

template <quantity T>
constexpr T from_number(number_t<T> number) {
    if constexpr (has_unit<T>) {
        return unit_of<T>::from_number(number);
    } else {
        return number;
    }
}

/// The value in the unit that its key names: seconds for a duration.
template <quantity T>
constexpr double to_double(T const& value) {
    if constexpr (duration<T>) {
        return std::chrono::duration<double>{value}.count();
    } else {
        return static_cast<double>(detail::to_number(value));
    }
}

/// The suffix with no leading underscore; empty for a type that has no unit.
template <class T>
constexpr std::string_view unit_name() {
    if constexpr (has_unit<T>) {
        std::string_view const suffix{unit_of<T>::suffix};
        return suffix.substr(suffix.starts_with('_') ? 1 : 0);
    } else {
        return {};
    }
}

/// A number for a unit's name, which is 0 for none.
constexpr std::uint64_t unit_code(std::string_view name) {
    std::uint64_t code = 0;
    for (char const c : name) code = code * 131 + static_cast<unsigned char>(c);
    return code;
}

/// A quantity that can be a template argument, which for older compilers a double cannot.
struct constant {
    std::uint64_t bits;
    std::uint64_t unit;

    template <quantity T>
    constexpr constant(T value)
        : bits{std::bit_cast<std::uint64_t>(detail::to_double(value))},
          unit{unit_code(unit_name<T>())} {}

    /// nvcc spells a template argument of this type so.
    constexpr constant(std::uint64_t value_bits, std::uint64_t code)
        : bits{value_bits}, unit{code} {}

    [[nodiscard]] constexpr double value() const { return std::bit_cast<double>(bits); }
};

} // namespace detail
} // namespace runsheet
