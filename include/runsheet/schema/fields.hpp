#pragma once
// The checked field table of a schema, which every writer and all arithmetic loop over.
#include <runsheet/schema/per_second.hpp>
#include <runsheet/schema/walk/flatten.hpp>

#include <array>
#include <boost/hana/basic_tuple.hpp>
#include <cstddef>
#include <string_view>
#include <utility>

namespace runsheet {
namespace detail {

namespace hana = boost::hana;

template <class T>
inline constexpr bool is_schema = described_struct<T> || combination<T>;
template <class T, class Tag>
inline constexpr bool is_schema<tagged<T, Tag>> = is_schema<T>;

/// The positions of two equal names; both are `Size` where there are none. Hashing keeps the work
/// linear, and so within the compiler's limit on constant evaluation for wide schemas.
template <std::size_t Size>
constexpr std::pair<std::size_t, std::size_t>
first_repeat(std::array<std::string_view, Size> const& names) {
    std::array<std::size_t, 2 * Size + 1> seen{};
    for (std::size_t i = 0; i != Size; ++i) {
        std::size_t slot = 0;
        for (char const c : names[i]) slot = slot * 131 + static_cast<unsigned char>(c);
        for (slot %= seen.size(); seen[slot] != 0; slot = (slot + 1) % seen.size()) {
            if (names[seen[slot] - 1] == names[i]) return {seen[slot] - 1, i};
        }
        seen[slot] = i + 1;
    }
    return {Size, Size};
}

/// Raises `Mistake` for the two fields at `First` and `Second`, unless those are past the end.
template <template <class, class> class Mistake, std::size_t First, std::size_t Second,
          class... Fields>
constexpr void report_pair() {
    if constexpr (First != sizeof...(Fields)) {
        using list = mp::mp_list<members_on<typename Fields::path_type>...>;
        report_if_mistake<Mistake<mp::mp_at_c<list, First>, mp::mp_at_c<list, Second>>>();
    }
}

template <class... Entries>
constexpr auto checked(mp::mp_list<Entries...> /*entries*/) {
    if constexpr (any_mistake<mp::mp_list<Entries...>>) {
        mp::mp_for_each<mp::mp_list<Entries...>>([]<class T>(T) { report_if_mistake<T>(); });
        return hana::basic_tuple<>{};
    } else {
        constexpr auto repeat = first_repeat<sizeof...(Entries)>({Entries::key...});
        report_pair<same_key, repeat.first, repeat.second, Entries...>();
        if constexpr (repeat.first != sizeof...(Entries)) {
            return hana::basic_tuple<>{};
        } else {
            return hana::basic_tuple<Entries...>{};
        }
    }
}

/// Empty after a mistake, so that the mistake is the only error.
template <class Schema>
inline constexpr auto field_table = [] {
    if constexpr (is_schema<Schema>) {
        using found = decltype(flatten<Schema, root_place>());
        if constexpr (timed_schema<Schema> && !any_mistake<found>) {
            return checked(with_rates<found>{});
        } else {
            return checked(found{});
        }
    } else {
        return checked(table_of(not_described<Schema>{}));
    }
}();

/// What the writers accept, so that a forgotten description is our error and not "no matching
/// call".
template <class T>
concept meant_as_schema = std::is_class_v<T>;

template <class Schema>
using field_list = mp::mp_rename<std::remove_const_t<decltype(field_table<Schema>)>, mp::mp_list>;

template <class... Fields>
constexpr std::array<std::string_view, sizeof...(Fields)> keys_of(mp::mp_list<Fields...> /*all*/) {
    return {Fields::key...};
}

template <class Field>
using owns_storage = std::bool_constant<Field::owns_storage>;

/// Tests whether a field stores the value at the end of these members.
template <auto... Members>
struct reached_by {
    template <class Field>
    using fn = std::bool_constant<Field::owns_storage &&
                                  std::is_same_v<members_on<typename Field::path_type>,
                                                 mp::mp_list<into_member<Members>...>>>;
};

/// The fields that a chain of members leads to: one, or one for each element of an array.
template <class Schema, auto... Members>
using fields_at = mp::mp_copy_if_q<field_list<Schema>, reached_by<Members...>>;

/// Calls `visit(field)` for each field, in the order of the keys.
template <class Schema, class Visitor>
constexpr void visit_fields(Visitor&& visit) {
    // An array and not a fold, which clang limits to 256 terms.
    [&]<class... Fields>(mp::mp_list<Fields...>) {
        [[maybe_unused]] bool const in_order[] = {true, (visit(Fields{}), true)...};
    }(field_list<Schema>{});
}

/// Gives `visit` a key before each value.
template <class Visitor>
struct with_key {
    Visitor& visit; // NOLINT(cppcoreguidelines-avoid-const-or-ref-data-members)
    std::string_view key;

    constexpr void operator()(auto const& value) const { visit(key, value); }
};

/// As `for_each_field`, but `visit(key, value)` is compiled once for each type and not for each
/// field.
template <class Schema, class Visitor>
constexpr void for_each_key(Schema const& row, Visitor visit) {
    [&]<class... Fields>(mp::mp_list<Fields...>) {
        [[maybe_unused]] bool const in_order[] = {
            true, (Fields::read(row, with_key<Visitor>{visit, Fields::key}), true)...};
    }(field_list<Schema>{});
}

template <class Schema>
constexpr void copy_stored_values(Schema& to, Schema const& from) {
    visit_fields<Schema>([&]<class Field>(Field) {
        using path = typename Field::path_type;
        if constexpr (Field::owns_storage) {
            if (auto const* const value = path::find(from)) {
                detail::assign(path::make(to), detail::loaded(*value));
            } else if constexpr (path::nullable) {
                path::clear(to);
            }
        }
    });
}

} // namespace detail

/// A struct described with Boost.Describe, such a struct in `prefixed`, or a `timed_run` result.
template <class T>
concept schema = detail::is_schema<T>;

/// A Hana sequence with a field for each key. A field is an empty object with the constants `key`,
/// `unit`, `kind`, `better`, `traits` and `help`, and the function `number(row)`.
template <detail::meant_as_schema Schema>
inline constexpr auto fields = detail::field_table<Schema>;

/// Calls `visit(field, value)` for each key, in order. `value` has the field's `value_type`, or is
/// `std::nullopt` where the key is null.
template <detail::meant_as_schema Schema, class Visitor>
constexpr void for_each_field(Schema const& row, Visitor&& visit) {
    detail::visit_fields<Schema>([&]<class Field>(Field field) {
        Field::read(row, [&](auto const& value) { visit(field, value); });
    });
}

/// The keys of a schema, in the order that they are written: bases, members, member functions.
template <detail::meant_as_schema Schema>
inline constexpr auto keys = detail::keys_of(detail::field_list<Schema>{});

} // namespace runsheet
