#pragma once
#include <runsheet/schema/combined.hpp>
#include <runsheet/schema/fixed_string.hpp>
#include <runsheet/schema/path.hpp>
#include <runsheet/schema/tally.hpp>
#include <runsheet/schema/units.hpp>
#include <runsheet/schema/wrappers.hpp>

#include <boost/describe/enumerators.hpp>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace runsheet::detail {

template <class T>
concept described_enum = std::is_enum_v<T> && boost::describe::has_describe_enumerators<T>::value;

/// A type that is written under one key.
template <class T>
concept single_value =
    quantity<T> || system_time<T> || described_enum<T> || std::same_as<T, bool> ||
    std::same_as<T, std::string> || std::same_as<T, tally>;

/// Which figure of its stored value a field shows. Only a distribution has more than one.
enum class figure : std::uint8_t { whole, count, p50, p99, max };

/// One row of a schema's field table. `Stored` is the type at the end of `Path`, and `Value` the
/// type that is written; they differ only for a distribution.
template <fixed_string Key, class Path, class Stored, class Value, figure Figure, kind Kind,
          bool HigherIsBetter>
struct field {
    using path_type = Path;
    using stored_type = Stored;
    using value_type = Value;

    static constexpr auto fixed_key = Key;
    static constexpr std::string_view key = fixed_key.view();
    static constexpr figure shows = Figure;
    static constexpr kind combines_as = Kind;
    static constexpr bool higher_is_better = HigherIsBetter;
    /// True for exactly one of the fields that share a stored value.
    static constexpr bool owns_storage = Figure == figure::whole || Figure == figure::count;

    /// Calls `visit(value)`, or `visit(std::nullopt)` where the value is null.
    template <class Schema, class Visitor>
    static constexpr void read(Schema const& row, Visitor&& visit) {
        // A timed run knows which plain members were not measured.
        if constexpr (!Path::nullable && combination<Schema> && requires { row.info.missing; }) {
            if (row.info.missing.contains(key)) return visit(std::nullopt);
        }
        Stored const* const stored = Path::find(row);
        if constexpr (Path::nullable) {
            if (stored == nullptr) return visit(std::nullopt);
        }
        if constexpr (Figure == figure::whole) {
            visit(*stored);
        } else if constexpr (Figure == figure::count) {
            visit(stored->count());
        } else {
            auto const value = Figure == figure::p50   ? stored->p50()
                               : Figure == figure::p99 ? stored->p99()
                                                       : stored->max();
            value ? visit(*value) : visit(std::nullopt);
        }
    }

    /// The value in its key's unit; empty where it is null or not a quantity.
    template <class Schema>
    static constexpr std::optional<double> number(Schema const& row) {
        std::optional<double> result;
        read(row, [&]<class T>([[maybe_unused]] T const& value) {
            if constexpr (quantity<T>) result = detail::to_double(value);
        });
        return result;
    }
};

} // namespace runsheet::detail
