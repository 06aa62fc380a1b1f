#pragma once
#include <runsheet/schema/combined.hpp>
#include <runsheet/schema/fixed_string.hpp>
#include <runsheet/schema/members/labelled.hpp>
#include <runsheet/schema/members/units.hpp>
#include <runsheet/schema/members/wrappers.hpp>
#include <runsheet/schema/traits.hpp>
#include <runsheet/schema/walk/description.hpp>
#include <runsheet/schema/walk/path.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace runsheet::detail {

/// A type that is written under one key.
template <class T>
concept single_value =
    quantity<T> || system_time<T> || described_enum<T> || std::same_as<T, bool> ||
    std::same_as<T, std::string> || std::same_as<T, std::string_view> || labelled_values<T>;

/// What an atomic, a distribution, a map or labelled values hold; any other type itself.
template <class T>
struct content : std::type_identity<T> {};
template <atomic_value T>
struct content<T> : std::type_identity<typename T::value_type> {};
template <label_map T>
struct content<T> : std::type_identity<typename T::mapped_type> {};
template <class T>
    requires requires { typename T::content_type; } && (!quantity<T>)
struct content<T> : std::type_identity<typename T::content_type> {};

template <class T>
using content_t = typename content<T>::type;

/// The value of an atomic, or a map as labelled values; anything else itself.
template <class T>
constexpr decltype(auto) loaded(T const& held) {
    if constexpr (atomic_value<T>) {
        return held.load();
    } else if constexpr (label_map<T>) {
        labelled<content_t<T>> sums;
        for (auto const& [label, amount] : held) sums.add(label, amount);
        return sums;
    } else {
        return held; // NOLINT(bugprone-return-const-ref-from-parameter): no caller has a temporary
    }
}

template <class T>
using loaded_t = std::remove_cvref_t<decltype(detail::loaded(std::declval<T const&>()))>;

/// The reverse of `loaded`.
template <class T>
constexpr void assign(T& held, loaded_t<T> const& value) {
    if constexpr (label_map<T>) {
        held.clear();
        for (auto const& [label, amount] : value) held[label] = amount;
    } else {
        held = value;
    }
}

/// A `measurement`, which knows which of its plain members were not measured.
template <class Schema>
concept knows_missing = combination<Schema> && requires(Schema const& row) { row.info.missing; };

/// Why a derived key is null although its function gives a value.
inline constexpr std::string_view beside_unset_gauge =
    "it may be computed from a gauge that nothing set; make that gauge a std::optional";

/// Why a key is null that a recorder was given nothing for.
inline constexpr std::string_view never_recorded = "nothing was recorded for it";

/// What a field shows: a member, a function's result, a figure of a distribution, or a rate.
enum class figure : std::uint8_t { whole, derived, count, percentile, max, sum, mean, per_second };

template <class Stored, figure Figure>
inline constexpr std::string_view shown_unit = unit_name<content_t<Stored>>();
template <class Stored>
inline constexpr std::string_view shown_unit<Stored, figure::count>{};

/// The value in its key's unit; empty where it is null or not a quantity.
template <class Field, class Schema>
constexpr std::optional<double> number_in(Schema const& row) {
    std::optional<double> result;
    Field::read(row, [&]<class T>([[maybe_unused]] T const& value) {
        if constexpr (quantity<T>) result = detail::to_double(value);
    });
    return result;
}

/// A gauge that nothing recorded has a value once its owner assigns one.
template <class Field, knows_missing Schema>
constexpr bool is_missing(Schema const& row) {
    auto const null = row.info.missing.find(Field::key);
    if (null == row.info.missing.end()) return false;
    if constexpr (requires { row.unset_row(); } && Field::shows == figure::whole &&
                  Field::kind != kind::tally) {
        auto const* const held = Field::path_type::find(row);
        auto const* const unset = Field::path_type::find(row.unset_row());
        if (null->second != never_recorded || held == nullptr) return true;
        if constexpr (quantity<typename Field::stored_type>) {
            return unset == nullptr ? detail::to_number(*held) == 0
                                    : detail::to_number(*held) == detail::to_number(*unset);
        } else {
            return unset == nullptr || *held == *unset;
        }
    }
    return true;
}

template <class... Tags>
constexpr std::string_view innermost_help(mp::mp_list<Tags...> /*tags*/) {
    std::string_view text;
    [[maybe_unused]] auto const take = [&]<class Tag>(Tag) {
        if constexpr (requires { Tag::help; }) text = Tag::help.view();
    };
    (take(Tags{}), ...);
    return text;
}

/// One row of a schema's field table. `Stored` is the type at the end of `Path`, and `Value` the
/// type that is written; they differ for an atomic, a map and a distribution.
template <fixed_string Key, class Path, class Stored, class Value, figure Figure,
          runsheet::kind Kind, bool HigherIsBetter, std::uint32_t Millionths = 0>
struct field {
    static constexpr auto fixed_key = Key;

    // The manual promises these, and `number`.
    using value_type = Value;
    static constexpr std::string_view key = fixed_key.view();
    static constexpr std::string_view unit = shown_unit<Stored, Figure>;
    static constexpr runsheet::kind kind = Kind;
    static constexpr trait traits = traits_along(members_on<Path>{});
    static constexpr std::optional<direction> better =
        !quantity<content_t<Value>> || has(traits, trait::no_better_direction)
            ? std::nullopt
            : std::optional{HigherIsBetter ? direction::higher : direction::lower};
    static constexpr std::string_view help = innermost_help(tags_on<Path>{});

    using path_type = Path;
    using stored_type = Stored;
    static constexpr figure shows = Figure;
    static constexpr std::uint32_t millionths = Millionths; ///< Of a percentile.
    static constexpr bool higher_is_better = HigherIsBetter;
    /// True for exactly one of the fields that share a stored value.
    static constexpr bool owns_storage = Figure == figure::whole || Figure == figure::count;

    /// Calls `visit(value)`, or `visit(std::nullopt)` where the value is null.
    template <class Schema, class Visitor>
    static constexpr void read(Schema const& row, Visitor&& visit) {
        if constexpr (!optional_itself<Path> && knows_missing<Schema>) {
            if (is_missing<field>(row)) return visit(std::nullopt);
        } else if constexpr (Figure == figure::derived && knows_missing<Schema>) {
            auto const null = row.info.missing.find(key);
            if (null != row.info.missing.end() && null->second == beside_unset_gauge)
                return visit(std::nullopt);
        }
        if constexpr (Figure == figure::derived) {
            Path::follow(row, visit);
        } else {
            Stored const* const stored = Path::find(row);
            if constexpr (Path::nullable) {
                if (stored == nullptr) return visit(std::nullopt);
            }
            if constexpr (Figure == figure::whole) {
                visit(detail::loaded(*stored));
            } else if constexpr (Figure == figure::count) {
                visit(stored->count());
            } else {
                auto const value = figure_of(*stored);
                value ? visit(*value) : visit(std::nullopt);
            }
        }
    }

    template <class Schema>
    static constexpr std::optional<double> number(Schema const& row) {
        return number_in<field>(row);
    }

private:
    static constexpr std::optional<Value> figure_of(Stored const& spread) {
        if constexpr (Figure == figure::percentile) return spread.percentile(Millionths / 10'000.0);
        if constexpr (Figure == figure::max) return spread.max();
        if constexpr (Figure == figure::sum) return spread.sum();
        if constexpr (Figure == figure::mean) return spread.mean();
    }
};

} // namespace runsheet::detail
