#pragma once
// One value whose type is known only at run time.
#include <runsheet/format/json_value.hpp>
#include <runsheet/results/stored_value.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace runsheet::detail::analyzer {

/// An object or an array in a table, whose content no command looks into. CSV and SQL hold it as
/// minified JSON, and so does this.
struct json_text {
    std::string text;

    void put_json(text_buffer& out) const { out.put(text); }
    friend bool operator==(json_text const&, json_text const&) = default;
};
BOOST_DESCRIBE_STRUCT(json_text, (), (text))

/// One sample of a key whose values are under labels.
struct label_amounts {
    by_name<stored_value> amounts;

    void put_json(text_buffer& out) const { detail::put_json(out, amounts); }
    friend bool operator==(label_amounts const&, label_amounts const&) = default;
};
BOOST_DESCRIBE_STRUCT(label_amounts, (), (amounts))

/// A `double` is finite, and an integer is unsigned only where it must be.
using cell = std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string,
                          json_text, label_amounts>;

inline bool is_null(cell const& value) { return value.index() == 0; }

inline cell real_cell(std::optional<double> value) {
    return value && std::isfinite(*value) ? cell{*value} : cell{};
}

inline cell count_cell(std::size_t count) { return static_cast<std::int64_t>(count); }

inline cell text_cell(std::string const& text) { return text.empty() ? cell{} : cell{text}; }

/// Past this, a double cannot hold every integer.
inline constexpr double exact_integers = 9007199254740992.0;

inline cell whole_cell(std::optional<double> value) {
    bool const whole = value && std::abs(*value) < exact_integers && *value == std::floor(*value);
    return whole ? cell{static_cast<std::int64_t>(*value)} : real_cell(value);
}

/// A boolean is 0 or 1.
inline std::optional<double> number_of(cell const& value) {
    if (auto const* const real = std::get_if<double>(&value)) return *real;
    if (auto const* const whole = std::get_if<std::int64_t>(&value))
        return static_cast<double>(*whole);
    if (auto const* const big = std::get_if<std::uint64_t>(&value))
        return static_cast<double>(*big);
    if (auto const* const flag = std::get_if<bool>(&value)) return *flag ? 1 : 0;
    return std::nullopt;
}

/// Empty for null.
inline std::string cell_text(cell const& value) {
    if (auto const* const text = std::get_if<std::string>(&value)) return *text;
    return is_null(value) ? "" : json_of(value);
}

/// An axis value as ids and flags spell it.
inline std::string axis_text(cell const& value) {
    return is_null(value) ? "None" : cell_text(value);
}

/// A named value: a column of a row, an axis or a label.
struct entry {
    std::string name;
    cell value;
    std::string unit{}; ///< How a table for people shows a number; see `shown`.
};

using entries = std::vector<entry>;

/// Null where there is no such entry.
inline cell value_in(entries const& all, std::string_view name) {
    auto const found = std::ranges::find(all, name, &entry::name);
    return found == all.end() ? cell{} : found->value;
}

/// Without their units, as they are written in JSON.
inline by_name<cell> values_of(entries const& all) {
    by_name<cell> values;
    for (auto const& member : all) values.emplace_back(member.name, member.value);
    return values;
}

} // namespace runsheet::detail::analyzer
