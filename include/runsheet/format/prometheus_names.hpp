#pragma once
// The names and labels that Prometheus's conventions give a field, built at compile time.
#include <runsheet/schema/fields.hpp>
#include <runsheet/schema/type_name.hpp>

#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

namespace runsheet::detail {

/// Text of at most `Room` characters, for use at compile time.
template <std::size_t Room>
struct short_text {
    std::array<char, Room> text{};
    std::size_t size = 0;

    [[nodiscard]] constexpr std::string_view view() const { return {text.data(), size}; }

    constexpr void put(std::string_view more) {
        for (char const c : more) text[size++] = c;
    }

    /// Adds words to a name in snake_case, with one `_` between any two.
    constexpr void put_words(std::string_view words) {
        bool gap = true;
        bool after_lower = false;
        for (char const c : words) {
            bool const upper = c >= 'A' && c <= 'Z';
            bool const digit = c >= '0' && c <= '9';
            bool const lower = digit || (c >= 'a' && c <= 'z');
            if (upper || lower) {
                if (size == 0 ? digit : gap || (upper && after_lower)) put("_");
                text[size++] = upper ? static_cast<char>(c - 'A' + 'a') : c;
            }
            gap = !upper && !lower;
            after_lower = lower;
        }
    }

    constexpr bool remove_suffix(std::string_view end) {
        bool const has_it = view().ends_with(end);
        if (has_it) size -= end.size();
        return has_it;
    }
};

template <class Field>
inline constexpr bool is_info =
    !quantity<content_t<typename Field::value_type>> && !system_time<typename Field::value_type> &&
    !std::is_same_v<typename Field::value_type, bool>;

template <class Field>
inline constexpr std::string_view prometheus_type =
    Field::shows == figure::count                                ? "summary"
    : Field::kind == kind::counter || Field::kind == kind::tally ? "counter"
                                                                 : "gauge";

/// An element's place in its array is a label, and so no part of the name.
template <fixed_string Prefix, class Field, class... Elements>
constexpr auto prometheus_name(mp::mp_list<Elements...> /*elements*/) {
    short_text<2 * (Prefix.view().size() + Field::key.size()) + 64> name;
    name.put_words(Prefix.view());
    std::string_view key = Field::key;
    constexpr std::string_view unit = unit_name<content_t<typename Field::stored_type>>();
    if (Field::shows == figure::per_second) key.remove_suffix(std::string_view{"_per_s"}.size());
    if (Field::shows == figure::count) {
        key.remove_suffix(std::string_view{"count"}.size());
    } else {
        key.remove_suffix(unit.size());
    }
    std::size_t next = 0;
    ((name.put_words(key.substr(next, Elements::from - next)), next = Elements::to), ...);
    name.put_words(key.substr(next));

    bool const counts = prometheus_type<Field> == "counter";
    if (counts) name.remove_suffix("_total");
    name.put_words(unit == "s" ? "seconds" : unit);
    if (name.remove_suffix("_per_s") || Field::shows == figure::per_second)
        name.put_words("per_second");
    if (system_time<typename Field::value_type>) name.put_words("timestamp_seconds");
    if (is_info<Field>) name.put_words("info");
    if (counts) name.put_words("total");
    return name;
}

/// `index="0"` for an array, and the enum's name for an `enum_array`. One within another of the
/// same sort has a number after its label's name.
template <class Field, class... Elements>
constexpr auto prometheus_labels(mp::mp_list<Elements...> /*elements*/) {
    using indices = mp::mp_list<index_of<Elements>...>;
    short_text<Field::key.size() + (0 + ... + (2 * type_name<index_of<Elements>>().size() + 16))>
        labels;
    mp::mp_for_each<mp::mp_iota_c<sizeof...(Elements)>>([&](auto depth) {
        using element = mp::mp_at<mp::mp_list<Elements...>, decltype(depth)>;
        using index = index_of<element>;
        constexpr std::string_view type = std::is_enum_v<index> ? type_name<index>() : "index";
        decltype(labels) name;
        name.put_words(type.substr(type.find_last_of(':') + 1));
        // Tallies, texts and summaries have labels of these names.
        if (name.view() == "label" || name.view() == "value" || name.view() == "quantile")
            name.put("_name");
        constexpr std::size_t earlier =
            mp::mp_count<mp::mp_take<indices, decltype(depth)>, index>::value;
        if (earlier != 0) name.put(fixed_digits<earlier + 1>().view());
        constexpr std::size_t from = element::from + (element::from == 0 ? 0 : 1);
        labels.put(labels.size == 0 ? "" : ",");
        labels.put(name.view());
        labels.put("=\"");
        labels.put(Field::key.substr(from, element::to - from));
        labels.put("\"");
    });
    return labels;
}

/// One field as a series of a metric family.
template <fixed_string Prefix, class Field>
struct prometheus_series {
    using elements = elements_on<typename Field::path_type>;
    static constexpr auto built_name = prometheus_name<Prefix, Field>(elements{});
    static constexpr auto built_labels = prometheus_labels<Field>(elements{});
    static constexpr std::string_view name = built_name.view();
    static constexpr std::string_view labels = built_labels.view();
};

/// A summary is written whole, with its count.
template <class Field>
using starts_series =
    std::bool_constant<Field::shows != figure::percentile && Field::shows != figure::sum &&
                       Field::shows != figure::mean>;

/// The mistake of two fields that would be one series.
template <class First, class Second>
struct same_prometheus_name {
    static constexpr void report() {
        static_assert(never<First>, "runsheet: two members would have the same name in Prometheus; "
                                    "rename one, or wrap it in runsheet::named");
    }
};

template <class Step>
using unless_element = mp::mp_if<mp::mp_valid<index_of, Step>, void, Step>;

/// The same type for fields that differ only in their place in an array.
template <class Field>
using family_of = mp::mp_push_back<
    mp::mp_transform<unless_element, mp::mp_rename<typename Field::path_type, mp::mp_list>>,
    std::integral_constant<figure, Field::shows>>;

/// The positions of the fields, with those of one family together, as the format asks.
template <fixed_string Prefix, class... Fields>
constexpr auto family_order(mp::mp_list<Fields...> /*fields*/) {
    constexpr std::size_t count = sizeof...(Fields);
    constexpr std::array<std::string_view, count> names{prometheus_series<Prefix, Fields>::name...};
    constexpr std::array<std::size_t, count> members{
        mp::mp_find<mp::mp_list<family_of<Fields>...>, family_of<Fields>>::value...};
    constexpr std::array<bool, count> summaries{(Fields::shows == figure::count)...};
    constexpr auto clash = [&] {
        auto const has_series_of = [&](std::size_t one, std::size_t other) {
            if (!names[other].starts_with(names[one])) return false;
            auto const rest = names[other].substr(names[one].size());
            return rest.empty() || (summaries[one] && (rest == "_sum" || rest == "_count"));
        };
        for (std::size_t second = 0; second < count; ++second) {
            for (std::size_t first = 0; first < second; ++first) {
                if (members[first] != members[second] &&
                    (has_series_of(first, second) || has_series_of(second, first)))
                    return std::pair{first, second};
            }
        }
        return std::pair{count, count};
    }();
    report_pair<same_prometheus_name, clash.first, clash.second, Fields...>();

    std::array<std::size_t, count> order{};
    std::size_t placed = 0;
    for (std::size_t family = 0; family < count; ++family) {
        for (std::size_t i = family; i < count && members[family] == family; ++i) {
            if (members[i] == family) order[placed++] = i;
        }
    }
    return order;
}

} // namespace runsheet::detail
