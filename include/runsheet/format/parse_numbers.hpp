#pragma once
// The inverse of numbers.hpp.
#include <runsheet/format/numbers.hpp>
#include <runsheet/schema/if_used.hpp>
#include <runsheet/schema/members/units.hpp>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace runsheet::detail {

/// Empty unless all of `text` is a number that `T` can hold.
template <plain_number T>
    requires std::is_integral_v<T>
std::optional<T> parse_plain(std::string_view text) {
    T value{};
    char const* const begin = text.data();
    char const* const end = begin + text.size();
    auto const [stop, error] = std::from_chars(begin, end, value);
    return error == std::errc{} && stop == end ? std::optional{value} : std::nullopt;
}

/// Not by `from_chars`, which libc++ lacks for these.
template <plain_number T>
    requires std::is_floating_point_v<T>
std::optional<T> parse_plain(std::string_view text) {
    static locale_t const neutral = newlocale(LC_ALL_MASK, "C", nullptr);
    if (text.empty() || text.starts_with('+') || text.find_first_of("xX \t\n\v\f\r") != text.npos)
        return std::nullopt;
    std::string const whole{text};
    char* stop = nullptr;
    T value{};
    errno = 0;
    if constexpr (std::is_same_v<T, float>) {
        value = strtof_l(whole.c_str(), &stop, neutral);
    } else if constexpr (std::is_same_v<T, double>) {
        value = strtod_l(whole.c_str(), &stop, neutral);
    } else {
        value = strtold_l(whole.c_str(), &stop, neutral);
    }
    bool const fits = errno != ERANGE || (value != 0 && is_finite(value));
    return fits && stop == whole.c_str() + whole.size() ? std::optional{value} : std::nullopt;
}

/// `digits` times 10^`exponent`.
struct decimal {
    bool negative = false;
    std::string digits;
    int exponent = 0;

    template <class = if_used>
    static std::optional<decimal> parse(std::string_view text) {
        decimal result;
        result.negative = text.starts_with('-');
        if (result.negative) text.remove_prefix(1);
        if (auto const mark = text.find_first_of("eE"); mark != std::string_view::npos) {
            auto const power = text.substr(mark + 1);
            auto const exponent = parse_plain<short>(power.substr(power.starts_with('+') ? 1 : 0));
            if (!exponent) return std::nullopt;
            result.exponent = *exponent;
            text = text.substr(0, mark);
        }
        if (text.size() > std::numeric_limits<short>::max()) return std::nullopt;
        result.digits = text;
        if (auto const point = text.find('.'); point != std::string_view::npos) {
            result.digits.erase(point, 1);
            result.exponent -= static_cast<int>(result.digits.size() - point);
        }
        bool const numeric = !result.digits.empty() &&
                             result.digits.find_first_not_of("0123456789") == std::string::npos;
        return numeric ? std::optional{result} : std::nullopt;
    }

    /// The digit that stands for 10^`power`.
    [[nodiscard]] unsigned digit(int power) const {
        int const at = static_cast<int>(digits.size()) - 1 - (power - exponent);
        bool const inside = at >= 0 && power >= exponent;
        return inside ? static_cast<unsigned>(digits[static_cast<std::size_t>(at)] - '0') : 0;
    }
};

/// `number` as a count of `Period`s, through integers alone. Empty where it does not fit, or falls
/// between two counts by more than `slack` of itself.
template <std::integral Rep, class Period>
std::optional<Rep> parse_ticks(decimal const& number, long double slack) {
    constexpr auto up = static_cast<std::uint64_t>(Period::den);
    constexpr auto down = static_cast<std::uint64_t>(Period::num);
    constexpr uint128 most = ~uint128{} / 16 / up;

    uint128 whole = 0;
    for (int power = number.exponent + static_cast<int>(number.digits.size()); power-- > 0;) {
        if (whole > most) return std::nullopt;
        whole = whole * 10 + number.digit(power);
    }
    uint128 carry = 0;
    long double rest = 0;
    for (int power = number.exponent; power < 0; ++power) {
        carry += uint128{number.digit(power)} * up;
        rest = (rest + static_cast<long double>(carry % 10)) / 10;
        carry /= 10;
    }
    uint128 const scaled = whole * up + carry;
    rest = (rest + static_cast<long double>(scaled % down)) / static_cast<long double>(down);
    uint128 const ticks = scaled / down + (rest >= 0.5L ? 1 : 0);
    if (std::min(rest, 1 - rest) > slack * static_cast<long double>(ticks)) return std::nullopt;

    constexpr auto highest = static_cast<uint128>(std::numeric_limits<Rep>::max());
    constexpr uint128 lowest = std::is_signed_v<Rep> ? highest + 1 : 0;
    if (ticks > (number.negative ? lowest : highest)) return std::nullopt;
    return static_cast<Rep>(number.negative ? 0 - ticks : ticks);
}

template <quantity T>
std::optional<number_t<T>> parse_count(std::string_view text) {
    using number = number_t<T>;
    if constexpr (!duration<T>) {
        auto const value = parse_plain<number>(text);
        if constexpr (std::is_integral_v<number>) {
            // Tools that pass JSON through floats write 3 as 3.0 or 3e0.
            auto const written = value ? std::nullopt : decimal::parse(text);
            if (written) return parse_ticks<number, std::ratio<1>>(*written, 0);
        }
        return value;
    } else if constexpr (std::is_integral_v<number>) {
        // The slack takes in a recurring fraction, and seconds that went through a double.
        auto const written = decimal::parse(text);
        return written ? parse_ticks<number, typename T::period>(*written, 1e-15L) : std::nullopt;
    } else {
        constexpr auto shift = decimal_exponent<typename T::period>;
        if (auto const written = decimal::parse(text); written && shift) {
            return parse_plain<number>((written->negative ? "-" : "") + written->digits + 'e' +
                                       std::to_string(written->exponent - *shift));
        }
        auto const written = parse_plain<number>(text);
        if (!written) return std::nullopt;
        return T{std::chrono::duration<number>{*written}}.count();
    }
}

/// Reads what `write_number` wrote, and for floats also `NaN`, `inf` and `Infinity`.
template <quantity T>
std::optional<T> parse_number(std::string_view text) {
    auto const count = parse_count<T>(text);
    return count ? std::optional{from_number<T>(*count)} : std::nullopt;
}

} // namespace runsheet::detail
