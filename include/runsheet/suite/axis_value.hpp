#pragma once
// An axis keeps its values as text, which is what ids, files and `--axis` all need.
#include <runsheet/format/lists.hpp>
#include <runsheet/format/parse_numbers.hpp>
#include <runsheet/results/stored_value.hpp>
#include <runsheet/schema/field.hpp>

#include <array>
#include <chrono>
#include <cmath>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail {

template <class T>
concept axis_type = plain_number<T> || duration<T> || std::same_as<T, bool> || described_enum<T> ||
                    std::convertible_to<T, std::string_view>;

/// One value of an axis: as ids and flags spell it, and as a result holds it.
struct axis_value {
    std::string text;
    stored_value typed;
};

/// Each is 1,000 times the one before.
inline constexpr std::array<std::string_view, 4> time_suffixes{"ns", "us", "ms", "s"};

/// In the largest unit of which it is a whole number, such as `1500us`.
inline std::string duration_text(std::chrono::nanoseconds time) {
    auto count = time.count();
    std::size_t suffix = 0;
    for (; suffix + 1 < time_suffixes.size() && count % 1000 == 0; ++suffix) count /= 1000;
    return std::to_string(count).append(time_suffixes[suffix]);
}

template <duration T>
std::optional<T> parse_duration(std::string_view text) {
    // As tables print it.
    if (constexpr std::string_view micro = "µs"; text.ends_with(micro))
        return parse_duration<T>(std::string{text.substr(0, text.size() - micro.size())} + "us");
    int exponent = -9;
    for (auto const suffix : time_suffixes) {
        if (text.ends_with(suffix)) {
            auto const count = decimal::parse(text.substr(0, text.size() - suffix.size()));
            if (!count) break;
            return parse_number<T>((count->negative ? "-" : "") + count->digits + 'e' +
                                   std::to_string(count->exponent + exponent));
        }
        exponent += 3;
    }
    return std::nullopt;
}

template <axis_type T>
[[gnu::cold]] axis_value to_axis_value(T const& value) {
    if constexpr (std::convertible_to<T, std::string_view>) {
        std::string const text{std::string_view{value}};
        return {text, to_stored(text)};
    } else if constexpr (duration<T>) {
        auto const time = std::chrono::round<std::chrono::nanoseconds>(value);
        return {duration_text(time), to_stored(time)};
    } else if constexpr (std::signed_integral<T> && !std::same_as<T, long long>) {
        return to_axis_value<long long>(value); // Which `--axis` needs compiled anyway.
    } else {
        stored_value typed = to_stored(value);
        if constexpr (std::floating_point<T>) {
            if (is_null(typed))
                return to_axis_value(is_nan(value) ? "nan" : value < 0 ? "-inf" : "inf");
            // 1e+06 in an id would have to be escaped in a filter.
            if (typed.text.find("e+") != std::string::npos && std::abs(value) < 1e15)
                return to_axis_value(static_cast<long long>(value));
        }
        return {typed.text, std::move(typed)};
    }
}

/// Empty unless `text` is exactly a `T`.
template <axis_type T>
[[gnu::cold]] std::optional<T> from_axis_text(std::string const& text) {
    if constexpr (plain_number<T>) {
        return parse_number<T>(text);
    } else if constexpr (duration<T>) {
        return parse_duration<T>(text);
    } else if constexpr (std::same_as<T, bool>) {
        return text == "true" || text == "false" ? std::optional{text == "true"} : std::nullopt;
    } else if constexpr (described_enum<T>) {
        return enumerator_named<T>(text);
    } else {
        return T{text.c_str()};
    }
}

/// What a `T` looks like on a command line.
template <axis_type T>
std::string describe_axis_type() {
    if constexpr (described_enum<T>) {
        std::vector<char const*> names;
        mp::mp_for_each<enumerators_in<T>>(
            [&](auto enumerator) { names.push_back(enumerator.name); });
        return "one of " + joined(names);
    } else {
        return std::same_as<T, bool>    ? "true or false"
               : duration<T>            ? "a time in ns, us, ms or s, such as 10ms"
               : std::integral<T>       ? "an integer"
               : std::floating_point<T> ? "a number"
                                        : "text";
    }
}

} // namespace runsheet::detail
