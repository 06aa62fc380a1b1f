#pragma once
#include <runsheet/schema/fields.hpp>

#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace runsheet {
namespace detail {

// g++ cannot compare a temporary's address with null in a constant expression, so avoid asking.
template <class Path, class Schema>
constexpr bool is_null(Schema const& row) {
    return Path::nullable && Path::find(row) == nullptr;
}

[[noreturn]] inline void throw_out_of_range(std::string_view verb, std::string_view key) {
    throw std::range_error{"cannot " + std::string{verb} + " " + std::string{key} +
                           ": the result does not fit the member's type"};
}

/// Folds `more` into `total` as the field's kind says.
template <class Field, class Stored>
constexpr void combine(Stored& total, Stored const& more) {
    if constexpr (Field::combines_as == kind::gauge) {
        total = more;
    } else if constexpr (!quantity<Stored>) {
        total += more;
    } else if constexpr (Field::combines_as == kind::peak) {
        if (detail::to_number(total) < detail::to_number(more)) total = more;
    } else if constexpr (std::is_integral_v<number_t<Stored>>) {
        number_t<Stored> sum{};
        if (__builtin_add_overflow(detail::to_number(total), detail::to_number(more), &sum)) {
            throw_out_of_range("add", Field::key);
        }
        total = from_number<Stored>(sum);
    } else {
        total = from_number<Stored>(detail::to_number(total) + detail::to_number(more));
    }
}

template <class Field, quantity Stored>
constexpr Stored difference(Stored const& later, Stored const& earlier) {
    number_t<Stored> result{};
    if constexpr (!std::is_integral_v<number_t<Stored>>) {
        result = detail::to_number(later) - detail::to_number(earlier);
    } else if (__builtin_sub_overflow(detail::to_number(later), detail::to_number(earlier),
                                      &result)) {
        throw_out_of_range("subtract", Field::key);
    }
    return from_number<Stored>(result);
}

/// Empty if any count fell.
inline std::optional<tally> gained_since(tally const& earlier, tally const& later) {
    for (auto const& [name, count] : earlier) {
        if (later[name] < count) return std::nullopt;
    }
    tally gained;
    for (auto const& [name, count] : later) gained.add(name, count - earlier[name]);
    return gained;
}

template <class Field>
tally difference(tally const& later, tally const& earlier) {
    if (auto gained = gained_since(earlier, later)) return *std::move(gained);
    throw_out_of_range("subtract", Field::key);
}

} // namespace detail

/// Counters, tallies and distributions add up, peaks take the larger, and gauges take `later`'s.
/// Null plus x is x. Throws `std::range_error` where an integer would overflow.
template <schema Schema>
[[nodiscard]] constexpr Schema add(Schema const& earlier, Schema const& later) {
    Schema sum = earlier;
    detail::for_each_field<Schema>([&]<class Field>(Field) {
        using path = typename Field::path_type;
        if constexpr (Field::owns_storage) {
            if (detail::is_null<path>(later)) return;
            if (detail::is_null<path>(earlier)) {
                path::make(sum) = *path::find(later);
            } else {
                detail::combine<Field>(path::make(sum), *path::find(later));
            }
        }
    });
    // Filling an optional schema runs its default initializers, which may have set further members.
    detail::for_each_field<Schema>([&]<class Field>(Field) {
        using path = typename Field::path_type;
        if constexpr (detail::optional_itself<path>) {
            if (detail::is_null<path>(earlier) && detail::is_null<path>(later)) path::clear(sum);
        }
    });
    return sum;
}

/// What counters and tallies gained between two snapshots. Every other member, and one that was
/// null in `earlier`, is `later`'s. Throws `std::range_error` where an unsigned count fell.
template <schema Schema>
[[nodiscard]] constexpr Schema subtract(Schema const& later, Schema const& earlier) {
    Schema gained = later;
    detail::for_each_field<Schema>([&]<class Field>(Field) {
        using detail::kind;
        if constexpr (Field::shows == detail::figure::whole &&
                      (Field::combines_as == kind::counter || Field::combines_as == kind::tally)) {
            using path = typename Field::path_type;
            if (detail::is_null<path>(later) || detail::is_null<path>(earlier)) return;
            path::make(gained) =
                detail::difference<Field>(*path::find(later), *path::find(earlier));
        }
    });
    return gained;
}

} // namespace runsheet
