#pragma once
#include <runsheet/record/compiled_out.hpp>
#include <runsheet/record/recorder_storage.hpp>
#include <runsheet/record/scoped_timer.hpp>
#include <runsheet/schema/concat.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace runsheet {
namespace detail {

/// What a recorder takes for a chain of members.
template <class Schema, auto... Members>
struct field_lookup {
    using all = fields_at<Schema, Members...>;
    static_assert(!mp::mp_empty<all>::value,
                  "runsheet: these members do not lead to a value of the recorder's schema; "
                  "list them from the outermost to the innermost");
    using first = mp::mp_front<all>;
    using amount = content_t<typename first::stored_type>;

    static constexpr bool has_labels = first::kind == kind::tally;
    /// What says where among many values an amount goes: indices, then a label.
    using places =
        mp::mp_append<mp::mp_transform<index_of, elements_on<typename first::path_type>>,
                      mp::mp_if_c<has_labels, mp::mp_list<std::string_view>, mp::mp_list<>>>;
    using place = mp::mp_front<mp::mp_push_back<places, std::nullptr_t>>;

    /// A tally takes its label alone, and counts it once.
    static constexpr bool counts_text = std::is_same_v<typename first::stored_type, tally>;
    using lone_argument = std::conditional_t<counts_text, std::string_view, amount>;
    /// Other members have one `record` and one `timer`, whose addresses can then be taken.
    static constexpr bool is_given_a_place = !mp::mp_empty<places>::value && !counts_text;

    template <std::size_t Given>
    static constexpr bool takes_places() {
        static_assert(mp::mp_size<places>::value == Given,
                      "runsheet: a recorder takes an index for a member of one array, a label for "
                      "labelled values, and neither otherwise; give it before the amount");
        if constexpr (atomic_value<typename first::stored_type>)
            report_if_mistake<atomic_in_recorder<mp::mp_list<into_member<Members>...>>>();
        return mp::mp_size<places>::value == Given && !atomic_value<typename first::stored_type>;
    }
};

template <class Schema, class Field>
void record_value(content_t<typename Field::stored_type> const& value) {
    if constexpr (integer_counter<Field>) {
        recorder_storage<Schema>::template count<Field>(
            static_cast<typename share<Field>::wide>(+detail::to_number(value)));
    } else if constexpr (Field::kind == kind::gauge) {
        recorder_storage<Schema>::template set<Field>(value);
    } else if constexpr (distribution_field<Field>) {
        recorder_storage<Schema>::template observe<Field>(detail::to_number(value));
    } else {
        recorder_storage<Schema>::template change_pending<Field>([&](auto& pending) {
            if constexpr (real_counter<Field>) {
                pending = pending.value_or(0) + detail::to_number(value);
            } else {
                peak<typename Field::stored_type> largest{pending};
                largest.observe(value);
                pending = largest.largest;
            }
        });
    }
}

/// A label as it is, or an index as a position. Throws `std::out_of_range` past an array's end.
template <class Lookup>
auto checked_place(typename Lookup::place where) {
    if constexpr (Lookup::has_labels) {
        return where;
    } else if constexpr (std::is_enum_v<typename Lookup::place>) {
        return position_of(where);
    } else {
        if (where >= mp::mp_size<typename Lookup::all>::value) {
            fail<std::out_of_range>({"cannot record at index ", where,
                                     " of the array that starts with ", Lookup::first::key});
        }
        return where;
    }
}

template <class Schema, class Lookup, class Place>
void record_at(Place const& where, typename Lookup::amount const& value) {
    if constexpr (Lookup::has_labels) {
        recorder_storage<Schema>::template add_under<typename Lookup::first>(where, value);
    } else {
        mp::mp_with_index<mp::mp_size<typename Lookup::all>>(where, [&](auto position) {
            record_value<Schema, mp::mp_at<typename Lookup::all, decltype(position)>>(value);
        });
    }
}

/// Calls `record` with the wall time of its own lifetime.
template <class Duration, class Record>
class [[nodiscard]] recorded_timer {
public:
    recorded_timer(Record record, std::uintptr_t sum) : record_{std::move(record)}, watch_{sum} {}
    recorded_timer(recorded_timer const&) = delete;
    recorded_timer& operator=(recorded_timer const&) = delete;
    ~recorded_timer() { record_(watch_.stop<Duration>()); }

private:
    [[no_unique_address]] Record record_;
    nesting_stopwatch watch_;
};

/// Its address names a member to the timers.
template <class Lookup>
inline char timed_member = 0;

/// `place` tells the labels or elements of one member apart.
template <class Lookup, class Record>
auto timer_for(Record record, std::size_t place = 0) {
    using field = typename Lookup::first;
    constexpr bool is_sum = field::shows == figure::whole &&
                            (field::kind == kind::counter || field::kind == kind::tally);
    auto const sum = reinterpret_cast<std::uintptr_t>(&timed_member<Lookup>) ^
                     (std::uintptr_t{place} << 32U | place >> 32U);
    return recorded_timer<typename Lookup::amount, Record>{std::move(record), is_sum ? sum : 0};
}

/// What `timer` gives where recording is compiled out.
struct [[maybe_unused]] no_timer {};

} // namespace detail

inline namespace RUNSHEET_RECORDING_NAMESPACE {

/// Adds to the process's one `Schema` from any thread and any shared object. It holds nothing, so
/// all recorders of a schema are the same. `Within` narrows it to a nested schema.
template <schema Schema, auto... Within>
class recorder {
    template <auto... Members>
    using lookup = detail::field_lookup<Schema, Within..., Members...>;

public:
    /// Adds to a counter, sets a gauge, counts a string once in a tally, or is observed by a peak
    /// or distribution. `Members` lead from the schema to the value.
    template <auto... Members>
    static void record([[maybe_unused]] typename lookup<Members...>::lone_argument const& value) {
        using found = lookup<Members...>;
        if constexpr (found::counts_text) {
            if constexpr (found::template takes_places<1>() && detail::recording_compiled_in)
                detail::record_at<Schema, found>(value, 1);
        } else if constexpr (found::template takes_places<0>() && detail::recording_compiled_in) {
            detail::record_value<Schema, typename found::first>(value);
        }
    }

    /// The same under a label, or for one element of an array. Throws `std::out_of_range` past an
    /// array's end.
    template <auto... Members>
        requires(lookup<Members...>::is_given_a_place)
    static void record([[maybe_unused]] typename lookup<Members...>::place where,
                       [[maybe_unused]] typename lookup<Members...>::amount const& value) {
        using found = lookup<Members...>;
        if constexpr (found::template takes_places<1>() && detail::recording_compiled_in)
            detail::record_at<Schema, found>(detail::checked_place<found>(where), value);
    }

    /// An object that records the wall time of its own lifetime.
    template <auto... Members>
    [[nodiscard]] static auto timer() {
        using time = typename lookup<Members...>::amount;
        if constexpr (detail::recording_compiled_in) {
            return detail::timer_for<lookup<Members...>>(
                [](time taken) { record<Members...>(taken); });
        } else {
            return detail::no_timer{};
        }
    }

    /// The same under a label, which it copies, or for one element of an array.
    template <auto... Members>
        requires(lookup<Members...>::is_given_a_place)
    [[nodiscard]] static auto timer([[maybe_unused]] typename lookup<Members...>::place where) {
        using found = lookup<Members...>;
        using kept = std::conditional_t<found::has_labels, std::string, std::size_t>;
        if constexpr (found::template takes_places<1>() && detail::recording_compiled_in) {
            kept place{detail::checked_place<found>(where)};
            std::size_t const code = std::hash<kept>{}(place);
            return detail::timer_for<found>(
                [place = std::move(place)](typename found::amount taken) {
                    detail::record_at<Schema, found>(place, taken);
                },
                code);
        } else {
            return detail::no_timer{};
        }
    }

    /// All that the process has recorded; empty where recording is compiled out. A gauge that
    /// nothing set is written as null. Throws `std::range_error` if a counter has outgrown its
    /// member.
    [[nodiscard]] static std::optional<detail::recorded<Schema>> total() {
        if constexpr (detail::recording_compiled_in) {
            return detail::process_wide<detail::recorder_storage<Schema>>().total();
        } else {
            return std::nullopt;
        }
    }

    /// As `total`, but only what was recorded since the last call of this, by any thread.
    [[nodiscard]] static std::optional<measurement<Schema>> since_last() {
        if constexpr (detail::recording_compiled_in) {
            return detail::process_wide<detail::recorder_storage<Schema>>().since_last();
        } else {
            return std::nullopt;
        }
    }
};

} // namespace RUNSHEET_RECORDING_NAMESPACE
} // namespace runsheet
