#pragma once

// The types that an axis can have, as data, so that the harness can read and write their values.

#include <runsheet/schema/plain_value.hpp>
#include <runsheet/schema/type_name.hpp>

#include <array>
#include <concepts>
#include <limits>
#include <span>
#include <string_view>

namespace runsheet::detail {

template <class T>
concept axis_type = plain_number<T> || duration<T> || std::same_as<T, bool> || described_enum<T> ||
                    std::convertible_to<T, std::string_view>;

/// What a value must be to be one of some `axis_type`.
struct value_rules {
    std::string_view type_name;
    value_form form = value_form::text;
    tick_length tick{};
    long double least = 0;
    long double most = 0;
    std::span<char const* const> names{}; ///< Of an enum.
};

template <described_enum Enum>
inline constexpr auto enumerator_names = []<class... Known>(mp::mp_list<Known...>) {
    return std::array<char const*, sizeof...(Known)>{Known::name...};
}(enumerators_in<Enum>{});

template <axis_type T>
inline constexpr value_rules rules_for = [] {
    value_rules rules{type_name<T>(), std::same_as<T, bool> ? value_form::flag : value_form::text};
    if constexpr (quantity<T>) {
        using limits = std::numeric_limits<number_t<T>>;
        constexpr plain_value zero = plain_like<T>(0);
        rules = {rules.type_name, zero.form, zero.tick, limits::lowest(), limits::max()};
    } else if constexpr (described_enum<T>) {
        rules.names = enumerator_names<T>;
    }
    return rules;
}();

/// From a value that follows `rules_for<T>`, and whose text ends in a zero byte.
template <axis_type T>
T from_plain(plain_value const& value) {
    if constexpr (quantity<T>) {
        return from_number<T>(static_cast<number_t<T>>(value.number));
    } else if constexpr (std::same_as<T, bool>) {
        return value.number != 0;
    } else if constexpr (described_enum<T>) {
        return enumerator_named<T>(value.text).value_or(T{});
    } else {
        return T{value.text.data()}; // NOLINT(bugprone-suspicious-stringview-data-usage)
    }
}

/// A value of an axis, which refers to the text that it was made from.
struct listed_value {
    template <axis_type T>
    listed_value(T const& given) : value{detail::plain(given)}, rules{&rules_for<T>} {}

    plain_value value;
    value_rules const* rules;
};

} // namespace runsheet::detail
