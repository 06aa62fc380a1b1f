#pragma once
#include <runsheet/schema/concat.hpp>
#include <runsheet/schema/fields.hpp>
#include <runsheet/schema/if_used.hpp>
#include <runsheet/schema/sample_info.hpp>

#include <concepts>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace runsheet {
namespace detail {

template <class Field, class Schema>
constexpr bool is_null(Schema const& row) {
    using path = typename Field::path_type;
    if constexpr (knows_missing<Schema> && !optional_itself<path>) {
        if (is_missing<Field>(row)) return true;
    }
    // g++ cannot compare a temporary's address with null in a constant expression, so avoid asking.
    if constexpr (path::nullable) {
        return path::find(row) == nullptr;
    } else {
        return false;
    }
}

template <class = if_used>
[[noreturn]] void throw_out_of_range(std::string_view verb, std::string_view key) {
    fail<std::range_error>(
        {"cannot ", verb, " ", key, ": the result does not fit the member's type"});
}

/// Calls `change(value)` on what `held` stands for, and keeps the outcome.
template <class Stored, class Change>
constexpr void change_loaded(Stored& held, Change change) {
    if constexpr (std::is_same_v<loaded_t<Stored>, Stored>) {
        change(held);
    } else {
        auto value = detail::loaded(held);
        change(value);
        detail::assign(held, value);
    }
}

/// Folds `more` into `total` as the field's kind says.
template <kind Kind, class Stored>
constexpr void combine(Stored& total, Stored const& more, std::string_view key) {
    if constexpr (Kind == kind::gauge) {
        total = more;
    } else if constexpr (labelled_values<Stored>) {
        try {
            total += more;
        } catch (std::range_error const&) {
            throw_out_of_range("add", key);
        }
    } else if constexpr (!quantity<Stored>) {
        total += more;
    } else if constexpr (Kind == kind::peak) {
        if (detail::to_number(total) < detail::to_number(more)) total = more;
    } else if constexpr (std::is_integral_v<number_t<Stored>>) {
        number_t<Stored> sum{};
        if (__builtin_add_overflow(detail::to_number(total), detail::to_number(more), &sum)) {
            throw_out_of_range("add", key);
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

/// Empty if a difference does not fit, as where an unsigned sum fell. A label that gained nothing
/// is left out.
template <labelled_values Sums>
std::optional<Sums> gained_since(Sums const& earlier, Sums const& later) {
    using number = number_t<content_t<Sums>>;
    Sums gained;
    for (Sums const* const side : {&earlier, &later}) {
        for (auto const& [label, unused] : *side) {
            number const before = detail::to_number(earlier[label]);
            number const after = detail::to_number(later[label]);
            if (after == before) continue;
            number gain{};
            if constexpr (!std::is_integral_v<number>) {
                gain = after - before;
            } else if (__builtin_sub_overflow(after, before, &gain)) {
                return std::nullopt;
            }
            labelled_access::unbounded(gained, label) = from_number<content_t<Sums>>(gain);
        }
    }
    return gained;
}

template <labelled_values Sums>
bool may_hide_labels(Sums const& sums) {
    return labelled_access::has(sums, other_label);
}

template <class Field, labelled_values Sums>
Sums difference(Sums const& later, Sums const& earlier) {
    if (auto gained = gained_since(earlier, later)) return *std::move(gained);
    throw_out_of_range("subtract", Field::key);
}

/// Adds `more`. A label of which either may hold a part under `(other)` goes there whole.
template <labelled_values Sums>
void add_labelled(Sums& total, Sums const& more, std::string_view key) try {
    if (!may_hide_labels(total) && !may_hide_labels(more)) return void(total += more);
    Sums complete;
    auto const add_side = [&](Sums const& side, Sums const& beside) {
        for (auto const& [label, amount] : side) {
            bool const is_whole = !may_hide_labels(beside) || labelled_access::has(beside, label);
            complete.add(is_whole ? label : other_label, amount);
        }
    };
    add_side(total, more), add_side(more, total);
    total = std::move(complete);
} catch (std::range_error const&) {
    throw_out_of_range("add", key);
}

template <class Schema>
constexpr copyable<Schema> copy_of(Schema const& row) {
    if constexpr (std::is_same_v<copyable<Schema>, Schema>) {
        return row;
    } else {
        return {{row}};
    }
}

/// What was computed from other totals may have a value now, or may have lost it.
template <knows_missing Schema>
void explain_nulls_anew(Schema& row) {
    visit_fields<Schema>([&]<class Field>(Field) {
        if constexpr (Field::shows == figure::derived || Field::shows == figure::per_second) {
            auto const found = row.info.missing.find(Field::key);
            if (found != row.info.missing.end() && found->second != beside_unset_gauge)
                row.info.missing.erase(found);
        }
    });
    row.info.explain_nulls(row, "the totals give it no value");
}

/// `sum` begins as a copy of `earlier`, or is that very object.
template <class Schema>
constexpr void add_members(Schema& sum, Schema const& earlier, Schema const& later) {
    visit_fields<Schema>([&]<class Field>(Field) {
        using path = typename Field::path_type;
        if constexpr (Field::owns_storage) {
            if constexpr (path::nullable || knows_missing<Schema>) {
                if (detail::is_null<Field>(later)) return;
                if (detail::is_null<Field>(earlier))
                    return detail::assign(path::make(sum), detail::loaded(*path::find(later)));
            }
            detail::change_loaded(path::make(sum), [&]<class Value>(Value& total) {
                Value const& more = detail::loaded(*path::find(later));
                if constexpr (labelled_values<Value>) {
                    detail::add_labelled(total, more, Field::key);
                } else {
                    detail::combine<Field::kind>(total, more, Field::key);
                }
            });
        }
    });
}

/// The plain one of a row and a measurement of its schema, such as a recorder's total.
template <class One, class Other>
    requires(knows_missing<One> != knows_missing<Other>) &&
                (std::derived_from<One, Other> || std::derived_from<Other, One>)
using plain_of = std::conditional_t<knows_missing<One>, Other, One>;

} // namespace detail

/// Counters, labelled values and distributions add up, peaks take the larger, and gauges take
/// `later`'s. Null plus x is x. Throws `std::range_error` where an integer would overflow.
template <schema Schema>
[[nodiscard]] constexpr detail::copyable<Schema> add(Schema const& earlier, Schema const& later) {
    auto result = detail::copy_of(earlier);
    Schema& sum = result;
    detail::add_members(sum, earlier, later);
    // Filling an optional schema runs its default initializers, which may have set further members.
    detail::visit_fields<Schema>([&]<class Field>(Field) {
        if constexpr (Field::owns_storage && detail::optional_itself<typename Field::path_type>) {
            if (detail::is_null<Field>(earlier) && detail::is_null<Field>(later))
                Field::path_type::clear(sum);
        }
    });
    if constexpr (detail::knows_missing<Schema>) {
        std::erase_if(sum.info.missing,
                      [&](auto const& null) { return !later.info.missing.contains(null.first); });
        detail::explain_nulls_anew(sum);
        for (auto const& warning : later.info.warnings) sum.info.warn(warning);
        if (later.info.after_cupti) sum.info.after_cupti = true;
    }
    return result;
}

/// What counters and labelled values gained between two snapshots. Every other member, and one that
/// was null in `earlier`, is `later`'s. Throws `std::range_error` where an unsigned count fell.
template <schema Schema>
[[nodiscard]] constexpr detail::copyable<Schema> subtract(Schema const& later,
                                                          Schema const& earlier) {
    auto result = detail::copy_of(later);
    Schema& gained = result;
    detail::visit_fields<Schema>([&]<class Field>(Field) {
        if constexpr (Field::shows == detail::figure::whole &&
                      (Field::kind == kind::counter || Field::kind == kind::tally)) {
            using path = typename Field::path_type;
            if (detail::is_null<Field>(later) || detail::is_null<Field>(earlier)) return;
            detail::assign(path::make(gained),
                           detail::difference<Field>(detail::loaded(*path::find(later)),
                                                     detail::loaded(*path::find(earlier))));
        }
    });
    if constexpr (detail::knows_missing<Schema>) detail::explain_nulls_anew(gained);
    return result;
}

/// Beside a plain row, a measurement of its schema counts as a plain row too.
template <schema One, schema Other, class Plain = detail::plain_of<One, Other>>
[[nodiscard]] constexpr detail::copyable<Plain> add(One const& earlier, Other const& later) {
    return runsheet::add(static_cast<Plain const&>(earlier), static_cast<Plain const&>(later));
}

template <schema One, schema Other, class Plain = detail::plain_of<One, Other>>
[[nodiscard]] constexpr detail::copyable<Plain> subtract(One const& later, Other const& earlier) {
    return runsheet::subtract(static_cast<Plain const&>(later), static_cast<Plain const&>(earlier));
}

} // namespace runsheet
