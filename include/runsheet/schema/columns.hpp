#pragma once
// The field table as plain data, for code that must not depend on a schema's type.
#include <runsheet/schema/fields.hpp>
#include <runsheet/schema/limits.hpp>
#include <runsheet/schema/per_iteration.hpp>
#include <runsheet/schema/traits.hpp>

#include <boost/describe/enum.hpp>

#include <array>
#include <cstdint>
#include <string_view>

namespace runsheet::detail {

/// The sort of a key's values, which a file gives as its `type`.
BOOST_DEFINE_ENUM_CLASS(value_class, integer, real, boolean, text, time, tally)

/// One key of a schema, with all that its type says of it.
struct column {
    std::string_view key;

    std::string_view unit;
    value_class type;
    kind combines_as;
    bool higher_is_better;
    std::uint32_t percentile = 0; ///< In millionths, for those figures of a distribution.
    double tick = 0;              ///< The step of an integer, in its key's unit; else 0.
    trait traits{};
    key_limits limits{};
    std::string_view per_second_key{}; ///< Empty unless a rate, as is its unit.
    std::string_view per_second_unit{};
    bool is_derived = false;     ///< A function of its row gives it.
    bool is_plain_float = false; ///< A gauge without being declared one.

    [[nodiscard]] constexpr bool is_number() const {
        return type == value_class::integer || type == value_class::real;
    }
};

/// False where a trait would do nothing, or a condition would be divided by the iterations.
constexpr bool traits_suit(trait traits, value_class type, kind combines_as) {
    bool const needs_number = has(traits, trait::device_time) ||
                              has(traits, trait::marks_disturbed) ||
                              has(traits, trait::marks_incomplete);
    if (needs_number && (type == value_class::text || type == value_class::tally)) return false;
    return !has(traits, trait::describes_conditions) ||
           (combines_as != kind::counter && combines_as != kind::tally);
}

template <class T>
constexpr double tick_of() {
    if constexpr (quantity<T>) {
        if constexpr (std::is_integral_v<number_t<T>>) return detail::to_double(from_number<T>(1));
    }
    return 0;
}

template <single_value T>
constexpr value_class class_of() {
    if constexpr (quantity<T>) {
        return !duration<T> && std::is_integral_v<number_t<T>> ? value_class::integer
                                                               : value_class::real;
    } else {
        return std::same_as<T, bool> ? value_class::boolean
               : labelled_values<T>  ? value_class::tally
               : system_time<T>      ? value_class::time
                                     : value_class::text;
    }
}

template <class Field>
inline constexpr bool is_plain_float =
    Field::kind == kind::gauge && Field::shows == figure::whole &&
    quantity<typename Field::value_type> &&
    !mp::mp_contains<tags_on<typename Field::path_type>, kind_tag<kind::gauge>>::value;

template <class Field>
constexpr column column_of() {
    using value = typename Field::value_type;
    if constexpr (!traits_suit(Field::traits, class_of<value>(), Field::kind))
        report_if_mistake<unsuited_trait<members_on<typename Field::path_type>>>();
    column described{
        Field::key,

        Field::unit,       class_of<value>(),           Field::kind,   Field::higher_is_better,
        Field::millionths, tick_of<content_t<value>>(), Field::traits, limits_of<Field>};
    described.is_derived = Field::shows == figure::derived;
    described.is_plain_float = is_plain_float<Field>;
    if constexpr (is_rate<Field>::value) {
        described.per_second_key = per_second_field<Field>::key;
        described.per_second_unit = per_second_field<Field>::unit;
    }
    return described;
}

template <class... Fields>
constexpr std::array<column, sizeof...(Fields)> columns_of(mp::mp_list<Fields...> /*all*/) {
    return {column_of<Fields>()...};
}

template <schema Schema>
inline constexpr auto columns = columns_of(field_list<Schema>{});

} // namespace runsheet::detail
