#pragma once
// A value of any member's type, as a result keeps it.
#include <runsheet/format/json_value.hpp>
#include <runsheet/format/numbers.hpp>

#include <array>
#include <boost/describe/class.hpp>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace runsheet::detail {

enum class stored_form : std::uint8_t { null, flag, number, text, labelled };

/// Not a `std::variant`, which every benchmark file would pay to compile.
struct stored_value {
    stored_form form = stored_form::null;
    /// A text itself, and anything else as JSON spells it. So an integer or a duration keeps more
    /// digits than a double has.
    std::string text{};
    double nearest = 0; ///< Of a number, which is finite and in its key's unit. A flag is 0 or 1.

    void put_json(text_buffer& out) const {
        if (form == stored_form::text) return json_format::put_text(out, text);
        out.put(form == stored_form::null ? json_format::null : text);
    }
    friend bool operator==(stored_value const&, stored_value const&) = default;
};
BOOST_DESCRIBE_STRUCT(stored_value, (), (form, text, nearest))

inline bool is_null(stored_value const& value) { return value.form == stored_form::null; }

inline bool is_true(stored_value const& value) {
    return value.form == stored_form::flag && value.nearest != 0;
}

inline std::optional<double> number_of(stored_value const& value) {
    return value.form == stored_form::number ? std::optional{value.nearest} : std::nullopt;
}

/// Empty for null and for labelled values.
inline std::string stored_text(stored_value const& value) {
    return value.form == stored_form::labelled ? "" : value.text;
}

/// NaN and infinity are null, a time point is its seconds since the epoch, and an enum its name.
template <class T>
stored_value to_stored([[maybe_unused]] T const& value) {
    if constexpr (quantity<T>) {
        std::array<char, number_room> digits{};
        char* const end = write_number(digits.data(), value);
        if (end == nullptr) return {};
        return {stored_form::number, {digits.data(), end}, to_double(value)};
    } else if constexpr (system_time<T>) {
        return to_stored(value.time_since_epoch());
    } else if constexpr (described_enum<T>) {
        char const* const name = enumerator_name(value);
        return name != nullptr ? to_stored(name)
                               : to_stored(+static_cast<std::underlying_type_t<T>>(value));
    } else if constexpr (labelled_values<T>) {
        return {stored_form::labelled, json_of(value)};
    } else if constexpr (std::same_as<T, bool>) {
        return {stored_form::flag, value ? "true" : "false", value ? 1.0 : 0.0};
    } else if constexpr (std::same_as<T, std::nullopt_t>) {
        return {};
    } else {
        return {stored_form::text, std::string{value}};
    }
}

} // namespace runsheet::detail
