#pragma once

// One value whose type is known only at run time.

#include <runsheet/format/json_value.hpp>
#include <runsheet/format/parse_numbers.hpp>
#include <runsheet/schema/plain_value.hpp>

#include <array>
#include <boost/describe/enum.hpp>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace runsheet::detail {

/// Minified JSON that is kept as it is: an object or an array whose content nothing looks into, or
/// a number with more digits than a double holds.
struct json_text {
    std::string text;
    void put_json(text_buffer& out) const { put_raw(out, text); }
    friend bool operator==(json_text const&, json_text const&) = default;
};

/// One sample of a key whose values are under labels. An amount is empty if it is not finite.
struct label_amounts {
    by_name<std::optional<long double>> amounts;
    void put_json(text_buffer& out) const;
    friend bool operator==(label_amounts const&, label_amounts const&) = default;
};

/// A `double` is finite, and an integer is unsigned only where it must be.
using cell = std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string,
                          json_text, label_amounts>;

inline bool is_null(cell const& value) { return value.index() == 0; }

inline cell real_cell(std::optional<double> value) {
    return value && is_finite(*value) ? cell{*value} : cell{};
}

inline cell count_cell(std::size_t count) { return static_cast<std::int64_t>(count); }
inline cell text_cell(std::string const& text) { return text.empty() ? cell{} : cell{text}; }

/// Past this, a double cannot hold every integer.
inline constexpr double exact_integers = 9007199254740992.0;

inline cell whole_cell(std::optional<double> value) {
    bool const whole = value && is_finite(*value) && std::abs(*value) < exact_integers &&
                       *value == std::floor(*value);
    return whole ? cell{static_cast<std::int64_t>(*value)} : real_cell(value);
}

/// An integer if it is one that 64 bits hold.
[[gnu::noinline]] inline cell exact_cell(long double value) {
    if (!is_finite(static_cast<double>(value))) return {};
    if (value != std::floor(value) || value < -0x1p63L || value >= 0x1p64L)
        return static_cast<double>(value);
    return value < 0x1p63L ? cell{static_cast<std::int64_t>(value)}
                           : cell{static_cast<std::uint64_t>(value)};
}

/// A boolean is 0 or 1.
inline std::optional<double> number_of(cell const& value) {
    if (auto const* const real = std::get_if<double>(&value)) return *real;
    if (auto const* const whole = std::get_if<std::int64_t>(&value))
        return static_cast<double>(*whole);
    if (auto const* const big = std::get_if<std::uint64_t>(&value))
        return static_cast<double>(*big);
    if (auto const* const flag = std::get_if<bool>(&value)) return *flag ? 1 : 0;
    auto const* const digits = std::get_if<json_text>(&value);
    if (digits == nullptr || digits->text.starts_with('{') || digits->text.starts_with('['))
        return std::nullopt;
    return parse_plain<double>(digits->text);
}

/// The same with every digit of an integer.
inline std::optional<long double> exact_number_of(cell const& value) {
    if (auto const* const whole = std::get_if<std::int64_t>(&value)) return *whole;
    if (auto const* const big = std::get_if<std::uint64_t>(&value)) return *big;
    return number_of(value);
}

/// A number as JSON spells it, with no digit lost. Null for any other text.
inline cell parse_cell(std::string_view digits) {
    if (auto const whole = parse_plain<std::int64_t>(digits)) return *whole;
    if (auto const big = parse_plain<std::uint64_t>(digits)) return *big;
    cell real = real_cell(parse_plain<double>(digits));
    constexpr std::size_t surely_held = 15;
    std::size_t const leading = std::min(digits.find_first_not_of("-0."), digits.size());
    if (is_null(real) || digits.size() - leading <= surely_held || json_of(real) == digits)
        return real;
    return json_text{std::string{digits}};
}

/// In its key's unit. NaN and infinity are null.
inline cell cell_of(plain_value const& value) {
    switch (value.form) {
    case value_form::null: return {};
    case value_form::flag: return value.number != 0;
    case value_form::text: return std::string{value.text};
    case value_form::labelled: return label_amounts{};
    default: break;
    }
    auto number = static_cast<double>(value.number);
    if (!is_finite(number)) return {};
    auto const [up, down] = value.tick;
    std::array<char, number_room> digits{};
    char* end = digits.data();
    if (value.form == value_form::whole && std::abs(value.number) < 0x1p64L) {
        if (up == 0) return exact_cell(value.number);
        if (number < 0) *end++ = '-';
        auto const ticks = static_cast<std::uint64_t>(std::abs(value.number));
        end = write_quotient(end, uint128{ticks} * static_cast<std::uint64_t>(up),
                             static_cast<std::uint64_t>(down));
        return parse_cell({digits.data(), end});
    }
    if (value.form == value_form::single) { // So that 0.1f is 0.1.
        end = write_number(end, static_cast<float>(number));
        number = parse_plain<double>({digits.data(), end}).value_or(number);
    }
    if (up == 0) return number;
    auto const shift = decimal_exponent_of(up, down);
    if (!shift) return real_cell(static_cast<double>(value.number * up / down));
    end = write_shifted(digits.data(), number, *shift);
    return real_cell(parse_plain<double>({digits.data(), end}));
}

inline void label_amounts::put_json(text_buffer& out) const {
    json_group object{out, "{}"};
    for (auto const& [label, amount] : amounts)
        detail::put_json(object.member(label), amount ? exact_cell(*amount) : cell{});
    object.close();
}

/// Empty for null.
inline std::string cell_text(cell const& value) {
    if (auto const* const text = std::get_if<std::string>(&value)) return *text;
    return is_null(value) ? "" : json_of(value);
}

/// How a table for people shows a value. `scaled` has three digits and its unit, `exact` every
/// digit, and `python` those with the point that Python gives a float. A `note` is blank where it
/// is null, and a `figure` is a number that is a text already.
BOOST_DEFINE_ENUM_CLASS(notation, scaled, exact, python, ratio, date, note, figure)

/// A named value: a column of a row, an axis or a label.
struct entry {
    std::string name;
    cell value;
    std::string unit{};
    notation as = notation::scaled;
};

using entries = std::vector<entry>;

/// Null where there is no such entry.
inline cell value_in(entries const& all, std::string_view name) {
    for (auto const& one : all) {
        if (one.name == name) return one.value;
    }
    return {};
}

/// Adds each as a member, without its unit.
inline void put_members(json_group& object, entries const& all) {
    for (auto const& one : all) put_json(object.member(one.name), one.value);
}

/// Entries, to be written as one JSON object.
struct as_object {
    entries const* all;

    void put_json(text_buffer& out) const {
        json_group object{out, "{}"};
        put_members(object, *all);
        object.close();
    }
};

} // namespace runsheet::detail
