#pragma once
// Walks a schema into a flat list with a field, or a mistake, for each key.
#include <runsheet/schema/combined.hpp>
#include <runsheet/schema/declarations.hpp>
#include <runsheet/schema/field.hpp>
#include <runsheet/schema/members/distribution.hpp>
#include <runsheet/schema/members/enum_array.hpp>
#include <runsheet/schema/walk/description.hpp>
#include <runsheet/schema/walk/mistakes.hpp>
#include <runsheet/schema/walk/place.hpp>

#include <array>
#include <boost/mp11/bind.hpp>
#include <boost/mp11/set.hpp>
#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

namespace runsheet::detail {

template <class T>
constexpr kind natural_kind() {
    if constexpr (quantity<T>) {
        return duration<T> || std::is_integral_v<number_t<T>> ? kind::counter : kind::gauge;
    } else {
        return kind::gauge;
    }
}

template <class Place, class Stored, class Value, figure Figure, kind Kind, fixed_string Word,
          std::uint32_t Millionths = 0>
constexpr auto make_field() {
    constexpr std::string_view unit = shown_unit<Stored, Figure>;
    constexpr auto key = join_key(join_key(Place::key, Word), to_fixed<unit.size()>(unit));
    if constexpr (key.view().empty() || !is_plain_name(unit)) {
        return unusable_name<culprit<Place>>{};
    } else {
        return field<key, typename Place::path_type, Stored, Value, Figure, Kind,
                     Place::said.higher_is_better, Millionths>{};
    }
}

// Entries are empty, so a table is made and joined by its type alone, which compiles fastest.
template <class... Entries>
constexpr auto table_of(Entries... /*entries*/) {
    return mp::mp_list<Entries...>{};
}

template <class... Tables>
using joined_tables = mp::mp_append<Tables...>;

template <class T, class Place>
constexpr auto flatten();

/// What a member function may return to be a key: one value, perhaps optional or wrapped.
template <class T>
inline constexpr bool is_metric = single_value<T>;
template <class T>
inline constexpr bool is_metric<std::optional<T>> = is_metric<T>;
template <class T, class Tag>
inline constexpr bool is_metric<tagged<T, Tag>> = is_metric<T>;

/// No field for any other function.
template <class T, class Place, class Function>
constexpr auto flatten_function() {
    if constexpr (requires(T const& row) { (row.*Function::pointer)(); }) {
        using type = std::remove_cvref_t<decltype((std::declval<T const&>().*Function::pointer)())>;
        constexpr std::string_view name = Function::name;
        if constexpr (is_metric<type>) {
            return flatten<
                as_declared<T, Function::pointer, type>,
                typename Place::template result<Function::pointer, to_fixed<name.size()>(name)>>();
        } else {
            return table_of();
        }
    } else {
        return table_of();
    }
}

template <class T, class Member>
using member_type = std::remove_reference_t<decltype(std::declval<T&>().*Member::pointer)>;

/// How many of an aggregate's initializers a member takes, since an array's braces are elided.
template <class T>
inline constexpr std::size_t initializers_for = 1;
template <class T, std::size_t Size>
inline constexpr std::size_t initializers_for<T[Size]> = Size * initializers_for<T>;

/// A mistake for each declaration whose subject is none of `Known`.
template <class T, class... Known>
using stray_declarations = mp::mp_transform_q<
    mp::mp_bind_front<stray_declaration, T>,
    mp::mp_set_difference<mp::mp_transform<subject_of, declarations_of<T>>,
                          mp::mp_unique<mp::mp_list<runsheet::member<Known::pointer>...>>>>;

template <class T, class Place, class... Bases, class... Members, class... Functions>
constexpr auto flatten_struct(mp::mp_list<Bases...> /*bases*/, mp::mp_list<Members...> /*members*/,
                              mp::mp_list<Functions...> /*functions*/) {
    [[maybe_unused]] auto const base = []<class Base>(std::type_identity<Base>) {
        if constexpr (described_struct<Base> && std::is_convertible_v<T*, Base*>) {
            return flatten<Base, typename Place::template base<Base>>();
        } else {
            return table_of(unusable_base<T, Base>{});
        }
    };
    [[maybe_unused]] auto const member = []<class Member>(Member) {
        constexpr std::string_view name = Member::name;
        return flatten<
            as_declared<T, Member::pointer, member_type<T, Member>>,
            typename Place::template member<Member::pointer, to_fixed<name.size()>(name)>>();
    };
    auto found = joined_tables<decltype(base(std::type_identity<typename Bases::type>{}))...,
                               decltype(member(Members{}))...,
                               decltype(flatten_function<T, Place, Functions>())...>{};

    constexpr std::array<std::size_t, sizeof...(Members)> sizes{
        initializers_for<member_type<T, Members>>...};
    constexpr std::size_t listed = [&] {
        std::size_t sum = sizeof...(Bases);
        for (auto const size : sizes) sum += size;
        return sum;
    }();
    if constexpr (!reflection<T>::value && leaves_something_out<T, listed>()) {
        return mp::mp_push_back<decltype(found), member_left_out<T>>{};
    } else if constexpr (!mp::mp_empty<declarations_of<T>>::value) {
        return joined_tables<decltype(found), stray_declarations<T, Members..., Functions...>>{};
    } else {
        return found;
    }
}

template <class Place, class... Parts>
constexpr auto flatten_parts(mp::mp_list<Parts...> /*parts*/) {
    return joined_tables<decltype(flatten<typename Parts::schema_type,
                                          typename Place::template then<into_base<Parts>>::
                                              template base<typename Parts::schema_type>>())...>{};
}

/// How to see through one of the library's class templates. False for any other type.
template <class T>
struct layer : std::false_type {};

template <class T>
struct layer<std::optional<T>> : std::true_type {
    template <class Place>
    static constexpr auto fields() {
        return flatten<T, typename Place::template then<into_optional>>();
    }
};

/// True also for a mistake, which has its own error.
template <class Entry>
constexpr bool is_one_number() {
    if constexpr (mistake<Entry>) {
        return true;
    } else {
        return quantity<typename Entry::value_type> &&
               (Entry::shows == figure::whole || Entry::shows == figure::derived);
    }
}

/// `Inner` is what the wrapper derives from, or void for a declaration.
template <class T, class Inner, class Tag>
struct wrapper_layer : std::true_type {
    template <class Place>
    static constexpr auto fields() {
        using inside =
            typename decltype(Place::with(Tag{}))::template then<into_wrapped<Inner, Tag>>;
        return of_numbers_if_needed<Place>(flatten<T, inside>());
    }

    template <class Place, class... Entries>
    static constexpr auto of_numbers_if_needed(mp::mp_list<Entries...> found) {
        constexpr bool needed = std::is_same_v<Tag, rate_tag> || requires { Tag::bound; };
        if constexpr (!needed) { // NOLINT(bugprone-branch-clone): the next is costly to compile
            return found;
        } else if constexpr ((is_one_number<Entries>() && ...)) {
            return found;
        } else {
            return table_of(needs_a_number<culprit<Place>, T>{});
        }
    }
};

template <class T, class Tag>
struct layer<tagged<T, Tag>> : wrapper_layer<T, T, Tag> {};
template <class T, class Tag>
struct layer<as_if_tagged<T, Tag>> : wrapper_layer<T, void, Tag> {};

template <class T, std::size_t Size>
struct layer<std::array<T, Size>> : std::true_type {
    template <class Place>
    static constexpr auto fields() {
        return elements<Place>(std::make_index_sequence<Size>{});
    }

    template <class Place, std::size_t... Position>
    static constexpr auto elements(std::index_sequence<Position...> /*positions*/) {
        return joined_tables<
            decltype(flatten<T, typename Place::template element<
                                    Position, std::size_t, fixed_digits<Position>()>>())...>{};
    }
};

/// Characters are a text, of which one error says enough.
template <class T, std::size_t Size>
    requires(!std::is_same_v<std::remove_const_t<T>, char>)
struct layer<T[Size]> : layer<std::array<T, Size>> {};

template <class Enum, class T>
struct layer<enum_array<Enum, T>> : std::true_type {
    template <class Place>
    static constexpr auto fields() {
        return elements<Place>(std::make_index_sequence<enumerator_count<Enum>()>{});
    }

    template <class Place, std::size_t Position>
    static constexpr auto element() {
        constexpr std::string_view name = mp::mp_at_c<distinct_enumerators<Enum>, Position>::name;
        return flatten<
            T, typename Place::template element<Position, Enum, to_fixed<name.size()>(name)>>();
    }

    template <class Place, std::size_t... Position>
    static constexpr auto elements(std::index_sequence<Position...> /*positions*/) {
        return joined_tables<decltype(element<Place, Position>())...>{};
    }
};

template <class T>
struct layer<peak<T>> : std::true_type {
    template <class Place>
    static constexpr auto fields() {
        if constexpr (quantity<T>) {
            using inside = decltype(Place::with(kind_tag<kind::peak>{}));
            return flatten<std::optional<T>, typename inside::template then<into_peak>>();
        } else {
            return table_of(needs_a_number<culprit<Place>, T>{});
        }
    }
};

/// `p99`, or `p99_9` for 99.9.
template <std::uint32_t Millionths, std::size_t Decimals = 4>
constexpr auto percentile_word() {
    constexpr std::array<std::uint32_t, 5> scale{1, 10, 100, 1000, 10'000};
    if constexpr (Decimals == 0) {
        return fixed_string{"p"} + fixed_digits<Millionths>();
    } else if constexpr (Millionths % 10 == 0) {
        return percentile_word<Millionths / 10, Decimals - 1>();
    } else {
        return join_key(percentile_word<Millionths / scale[Decimals], 0>(),
                        fixed_digits<Millionths % scale[Decimals], Decimals>());
    }
}

template <distributed_values Spread>
struct layer<Spread> : std::true_type {
    using observed = content_t<Spread>;
    using real = typename Spread::real_type;
    static constexpr auto shown = distribution_access::percentiles<Spread>;

    static constexpr bool percentiles_rise() {
        for (std::size_t i = 0; i < shown.size(); ++i) {
            if (shown[i] <= (i == 0 ? 0 : shown[i - 1])) return false;
        }
        return true;
    }

    template <class Place>
    static constexpr auto fields() {
        if constexpr (!quantity<observed>) {
            return table_of(needs_a_number<culprit<Place>, observed>{});
        } else if constexpr (!percentiles_rise()) {
            return table_of(unusable_percentiles<culprit<Place>>{});
        } else if constexpr (distribution_access::shows_sum<Spread>) {
            return figures<Place>(
                std::make_index_sequence<shown.size()>{},
                make_field<Place, Spread, real, figure::sum, kind::counter, "sum">(),
                make_field<Place, Spread, real, figure::mean, kind::gauge, "mean">());
        } else {
            return figures<Place>(std::make_index_sequence<shown.size()>{});
        }
    }

    template <class Place, std::size_t... Index, class... More>
    static constexpr auto figures(std::index_sequence<Index...> /*percentiles*/, More... more) {
        return table_of(
            make_field<Place, Spread, std::uint64_t, figure::count, kind::counter, "count">(),
            make_field<Place, Spread, observed, figure::percentile, kind::gauge,
                       percentile_word<shown[Index]>(), shown[Index]>()...,
            make_field<Place, Spread, observed, figure::max, kind::peak, "max">(), more...);
    }
};

/// `Stored` is `T`, or an atomic or a map that stands for it.
template <class Stored, class T, class Place>
constexpr auto flatten_value() {
    constexpr figure shows = Place::said.derived ? figure::derived : figure::whole;
    constexpr kind chosen = labelled_values<T>     ? kind::tally
                            : Place::said.has_kind ? Place::said.combines_as
                                                   : natural_kind<T>();
    if constexpr (chosen != kind::gauge && !quantity<content_t<T>>) {
        return needs_a_number<culprit<Place>, T>{};
    } else if constexpr (labelled_values<T> && !std::is_same_v<T, tally> && Place::said.has_kind &&
                         Place::said.combines_as != kind::counter && !Place::said.derived) {
        return labelled_gauge<culprit<Place>>{};
    } else {
        return make_field<Place, Stored, T, shows, chosen, "">();
    }
}

template <class T, class Place>
constexpr auto flatten() {
    if constexpr (!Place::usable_name) {
        return table_of(unusable_name<culprit<Place>>{});
    } else if constexpr (layer<T>::value) {
        return layer<T>::template fields<Place>();
    } else if constexpr (single_value<T>) {
        return table_of(flatten_value<T, T, Place>());
    } else if constexpr (atomic_value<T> && single_value<content_t<T>>) {
        return table_of(flatten_value<T, content_t<T>, Place>());
    } else if constexpr (label_map<T>) {
        return table_of(flatten_value<T, loaded_t<T>, Place>());
    } else if constexpr (described_struct<T> && !std::is_const_v<T>) {
        return flatten_struct<T, Place>(typename description<T>::bases{},
                                        typename description<T>::data{},
                                        typename description<T>::functions{});
    } else if constexpr (combination<T>) {
        return flatten_parts<Place>(typename T::combined_parts{});
    } else {
        return table_of(unsupported_type<culprit<Place>, T>{});
    }
}

} // namespace runsheet::detail
