#pragma once

// The parameters that a benchmark is swept over. An axis keeps its values as text, which is what
// ids, files and `--axis` all need.

#include <runsheet/format/lists.hpp>
#include <runsheet/format/parse_numbers.hpp>
#include <runsheet/results/cell.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/suite/axis_type.hpp>

#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail {

/// One value of an axis: as ids and flags spell it, and as a result holds it.
struct axis_value {
    std::string text;
    cell typed;

    /// Of a number, or of a duration in seconds.
    [[nodiscard]] std::optional<double> number() const {
        return std::holds_alternative<bool>(typed) ? std::nullopt : number_of(typed);
    }
};

/// A parameter that a benchmark is swept over.
struct axis {
    std::string name;
    /// Of what `--axis` may give. Null for an axis of types, which can only be narrowed.
    value_rules const* rules = nullptr;
    std::vector<axis_value> values{};
    /// Its n-th value goes only with the n-th of the axis before it, and not with each of them.
    bool follows_previous = false;
};

/// One axis at one of its values.
struct coordinate {
    std::string axis;
    axis_value value;
};

/// Each is 1,000 times the one before.
inline constexpr std::array<std::string_view, 4> time_suffixes{"ns", "us", "ms", "s"};

inline long double nanoseconds_in(tick_length tick) { return 1e9L * tick.num / tick.den; }

/// A duration is rounded to nanoseconds, and spelt in the largest unit of which it is a whole
/// number, such as `1500us`.
inline axis_value to_axis_value(plain_value const& value) {
    if (value.tick.num != 0) {
        auto count = std::llrint(value.number * nanoseconds_in(value.tick));
        cell typed = cell_of(plain(std::chrono::nanoseconds{count}));
        std::size_t suffix = 0;
        for (; suffix + 1 < time_suffixes.size() && count % 1000 == 0; ++suffix) count /= 1000;
        return {concat({count, time_suffixes[suffix]}), std::move(typed)};
    }
    cell typed = cell_of(value);
    auto const number = static_cast<double>(value.number);
    if (is_null(typed)) typed = is_nan(number) ? "nan" : number < 0 ? "-inf" : "inf";
    // 1e+06 in an id would have to be escaped in a filter.
    if (auto const* const real = std::get_if<double>(&typed);
        real != nullptr && std::abs(*real) < 1e15 && *real != 0)
        typed = whole_cell(number == std::floor(number) ? number : *real);
    return {cell_text(typed), std::move(typed)};
}

inline std::optional<std::chrono::nanoseconds> parse_duration(std::string text) {
    // As tables print it.
    if (constexpr std::string_view micro = "µs"; text.ends_with(micro))
        text.replace(text.size() - micro.size(), micro.size(), "us");
    int exponent = -9;
    for (auto const suffix : time_suffixes) {
        if (text.ends_with(suffix)) {
            auto count = decimal::parse({text.data(), text.size() - suffix.size()});
            if (!count) break;
            count->exponent += exponent;
            auto const ticks = parse_ticks<std::int64_t, std::nano>(*count, 1e-15L);
            return ticks ? std::optional{std::chrono::nanoseconds{*ticks}} : std::nullopt;
        }
        exponent += 3;
    }
    return std::nullopt;
}

/// The number that `text` spells, in the ticks of `rules`.
inline std::optional<long double> parse_amount(value_rules const& rules, std::string const& text) {
    if (rules.tick.num != 0) {
        auto const time = parse_duration(text);
        if (!time) return std::nullopt;
        long double const ticks = time->count() / nanoseconds_in(rules.tick);
        if (rules.form != value_form::whole) return ticks;
        bool const is_whole = std::abs(ticks - std::round(ticks)) <= 1e-15L * std::abs(ticks);
        return is_whole ? std::optional{std::round(ticks)} : std::nullopt;
    }
    if (rules.form != value_form::whole) return parse_plain<double>(text);
    if (auto const small = parse_number<std::int64_t>(text)) return *small;
    return parse_number<std::uint64_t>(text);
}

/// Empty unless `text`, which the value may refer to, is exactly one that follows the rules.
inline std::optional<plain_value> parse_value(value_rules const& rules, std::string const& text) {
    if (rules.form == value_form::flag) {
        return text == "true" || text == "false" ? std::optional{plain(text == "true")}
                                                 : std::nullopt;
    }
    if (rules.form == value_form::text) {
        bool is_known = rules.names.empty();
        for (char const* const name : rules.names) is_known = is_known || text == name;
        return is_known ? std::optional{plain(text)} : std::nullopt;
    }
    auto const number = parse_amount(rules, text);
    if (!number) return std::nullopt;
    bool const is_past = *number < rules.least || *number > rules.most;
    if (is_past && is_finite(static_cast<double>(*number))) return std::nullopt;
    return plain_value{rules.form, *number, rules.tick};
}

/// What such a value looks like on a command line.
inline std::string expected_by(value_rules const& rules) {
    if (!rules.names.empty()) return "one of " + joined(rules.names);
    return rules.form == value_form::flag    ? "true or false"
           : rules.tick.num != 0             ? "a time in ns, us, ms or s, such as 10ms"
           : rules.form == value_form::whole ? "an integer"
           : rules.form == value_form::text  ? "text"
                                             : "a number";
}

/// Throws `std::invalid_argument` if there is no such axis, or its value breaks the rules.
inline plain_value read_axis(std::vector<coordinate> const& at, std::string_view name,
                             value_rules const& rules) {
    std::vector<std::string> known;
    for (auto const& place : at) {
        known.push_back(place.axis);
        if (place.axis != name) continue;
        if (auto const value = parse_value(rules, place.value.text)) return *value;
        fail<std::invalid_argument>(
            {"cannot read axis ", name, "=", place.value.text, " as ", rules.type_name});
    }
    fail<std::invalid_argument>(
        {"the benchmark has no axis ", name, "; it has ", first_few(known, 12)});
}

} // namespace runsheet::detail
