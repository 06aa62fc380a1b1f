#pragma once
// What `at_most`, `at_least` and `exactly` ask of a key.
#include <runsheet/schema/field.hpp>

#include <limits>
#include <optional>

namespace runsheet::detail {

/// In the key's unit, and for a counter per iteration.
struct key_limits {
    std::optional<double> least{};
    std::optional<double> most{};
    double rounding = 0; ///< The share by which one addition to the member can be off.

    [[nodiscard]] constexpr bool any() const { return least || most; }
};

template <class Value, class Stored, figure Figure, class... Tags>
constexpr key_limits tightest_limits(mp::mp_list<Tags...> /*tags*/) {
    key_limits all;
    [[maybe_unused]] auto const take = [&]<class Tag>(Tag) {
        if constexpr (requires { Tag::bound; }) {
            constexpr auto unit = Tag::bound_unit != 0 ? unit_code(shown_unit<Stored, Figure>) : 0;
            static_assert(Tag::bound_unit == unit,
                          "runsheet: this limit's bound has another unit than its member; give a "
                          "value of the member's unit, or a plain number");
            if (Tag::is_least && !(all.least > Tag::bound)) all.least = Tag::bound;
            if (Tag::is_most && !(all.most && all.most < Tag::bound)) all.most = Tag::bound;
        }
    };
    (take(Tags{}), ...);
    if constexpr (quantity<Value>)
        all.rounding = static_cast<double>(std::numeric_limits<number_t<Value>>::epsilon());
    return all;
}

template <class Field>
inline constexpr key_limits limits_of =
    Field::shows == figure::per_second
        ? key_limits{}
        : tightest_limits<typename Field::value_type, typename Field::stored_type, Field::shows>(
              tags_on<typename Field::path_type>{});

template <class... Fields>
constexpr bool has_limits(mp::mp_list<Fields...> /*fields*/) {
    return mp::mp_any<std::bool_constant<limits_of<Fields>.any()>...>::value;
}

} // namespace runsheet::detail
