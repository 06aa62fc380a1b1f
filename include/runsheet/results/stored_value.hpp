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

/// Which kind of JSON value a `stored_value` is written as.
enum class stored_form : std::uint8_t { null, flag, number, text, labelled };

/// What was summed under one label, with all its digits. Empty if that is not finite.
struct stored_amount {
    std::string digits;
    double nearest = 0;

    void put_json(text_buffer& out) const { out.put(digits.empty() ? json_format::null : digits); }
    friend bool operator==(stored_amount const&, stored_amount const&) = default;
};
BOOST_DESCRIBE_STRUCT(stored_amount, (), (digits, nearest))

/// A value of any member's type. Not a `std::variant`, which every benchmark file would pay to
/// compile.
struct stored_value {
    stored_form form = stored_form::null;
    /// As people read it. An integer or a duration has all its digits here, which may be more than
    /// a double holds. Empty for null and for labelled values.
    std::string text{};
    double nearest = 0; ///< Of a number, which is finite and in its key's unit. A flag is 0 or 1.
    by_name<stored_amount> by_label{};

    template <class = if_used>
    void add_label(std::string const& label, stored_value const& sum) {
        by_label.emplace_back(label, stored_amount{sum.text, sum.nearest});
    }

    template <class = if_used>
    void put_json(text_buffer& out) const {
        switch (form) {
        case stored_form::null: return out.put(json_format::null);
        case stored_form::text: return json_format::put_text(out, text);
        case stored_form::labelled: return detail::put_json(out, by_label);
        default: return out.put(text);
        }
    }
    friend bool operator==(stored_value const&, stored_value const&) = default;
};
BOOST_DESCRIBE_STRUCT(stored_value, (), (form, text, nearest, by_label))

inline bool is_null(stored_value const& value) { return value.form == stored_form::null; }

inline bool is_true(stored_value const& value) {
    return value.form == stored_form::flag && value.nearest != 0;
}

inline std::optional<double> number_of(stored_value const& value) {
    return value.form == stored_form::number ? std::optional{value.nearest} : std::nullopt;
}

/// NaN and infinity are null, a time point is its seconds since the epoch, and an enum its name.
template <class T>
[[gnu::cold]] stored_value to_stored([[maybe_unused]] T const& value) {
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
        stored_value all{stored_form::labelled};
        for (auto const& [label, sum] : value) all.add_label(label, to_stored(sum));
        return all;
    } else if constexpr (std::same_as<T, bool>) {
        return {stored_form::flag, value ? "true" : "false", value ? 1.0 : 0.0};
    } else if constexpr (std::same_as<T, std::nullopt_t>) {
        return {};
    } else {
        return {stored_form::text, std::string{value}};
    }
}

} // namespace runsheet::detail
