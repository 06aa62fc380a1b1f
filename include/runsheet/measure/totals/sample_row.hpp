#pragma once
// The row that a body fills, and the totals of what each call of a sample left in it.
#include <runsheet/measure/body.hpp>
#include <runsheet/measure/totals/gathered_totals.hpp>
#include <runsheet/measure/totals/number_totals.hpp>
#include <runsheet/measure/totals/trial_row.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace runsheet::detail {

/// Has a declared gauge begin a sample with another value, which is in its key's unit.
struct gauge_mark {
    std::size_t key;
    double value;
};

/// How one field that owns storage goes through a sample.
template <class Field>
struct field_total {
    using path = typename Field::path_type;
    using stored = typename Field::stored_type;
    using value = loaded_t<stored>;
    static constexpr bool has_limit = limits_of<Field>.any();
    static constexpr bool gathers = distributed_values<stored> || labelled_values<stored>;
    static constexpr bool lasts = Field::kind == kind::gauge && !is_plain_float<Field>;
    /// Which may be emptied after each call.
    static constexpr bool in_optional_schema = mp::mp_count<path, into_optional>::value >
                                               (optional_itself<path> ? 1 : 0);
    static constexpr bool is_fresh = !gathers && !lasts;

    // NOLINTBEGIN(bugprone-branch-clone): the types differ
    static auto choose() {
        if constexpr (distributed_values<stored>) {
            return std::type_identity<gathered_in_row<stored, spread_of_calls<stored>>>{};
        } else if constexpr (labelled_values<stored>) {
            return std::type_identity<gathered_in_row<stored, labels_of_calls<stored>>>{};
        } else if constexpr (label_map<stored>) {
            return std::type_identity<labels_of_calls<value>>{};
        } else if constexpr (lasts) {
            return std::type_identity<last_of_calls<value, has_limit>>{};
        } else if constexpr (Field::kind == kind::peak) {
            return std::type_identity<peak_of_calls<value>>{};
        } else {
            return std::type_identity<
                sum_of_calls<value, Field::kind == kind::counter, path::nullable, has_limit>>{};
        }
    }
    // NOLINTEND(bugprone-branch-clone)

    typename decltype(choose())::type total;

    template <class Schema>
    void begin(Schema& row, [[maybe_unused]] std::span<gauge_mark const> marks) {
        stored* const member = path::find(row);
        if (member == nullptr) return;
        if constexpr (gathers) {
            total.begin(*member);
        } else if constexpr (lasts) {
            if constexpr (quantity<value>) {
                for (auto const& mark : marks) {
                    if (mark.key == mp::mp_find<field_list<Schema>, Field>::value)
                        *member = nearest_to<value>(mark.value);
                }
            }
            total.begin(detail::loaded(*member));
        }
    }

    template <class Schema>
    [[gnu::always_inline]] void end_call(Schema& row, [[maybe_unused]] Schema const& model) {
        [[maybe_unused]] stored* const member = path::find(row);
        if constexpr (gathers) {
            total.end_call(member);
        } else if constexpr (is_fresh && atomic_value<stored>) {
            total.add(member->exchange(path::find(model)->load()));
        } else if constexpr (is_fresh || quantity<value> || in_optional_schema) {
            // The path to a `peak` ends in two steps to its largest value.
            if constexpr (has_limit && mp::mp_contains<path, into_peak>::value) {
                auto const* const seen = mp::mp_pop_back<mp::mp_pop_back<path>>::find(row);
                if (seen != nullptr && seen->saw_nan) total.add_nan();
            }
            if (!path::nullable || member != nullptr) total.add(*member);
        }
    }

    /// Takes what the row still holds after the last call.
    template <class Schema>
    void close(Schema const& row, [[maybe_unused]] Schema const& model) {
        stored const* const member = path::find(row);
        if (member == nullptr) return;
        if constexpr (!is_fresh) {
            total.add(detail::loaded(*member));
        } else if constexpr (Field::kind == kind::counter) {
            total.add_late(member->load(), path::find(model)->load());
        }
    }

    /// Gives the row what the harness cannot put in it as numbers.
    template <class Schema>
    void ready_for_trials(Schema& row) const {
        if constexpr (labelled_values<stored>) {
            if (auto* const member = path::find(row)) *member = {};
        } else if constexpr (!is_fresh) {
            if (total.value()) path::make(row) = *total.value();
        }
    }
};

/// A plain number needs nothing but its `end_call`, which keeps a wide schema quick to compile.
template <class Field>
using outlasts_a_call =
    std::bool_constant<!field_total<Field>::is_fresh || atomic_value<typename Field::stored_type>>;

template <class Field>
using is_refreshed = mp::mp_not<outlasts_a_call<Field>>;

template <class Schema, class Fields = mp::mp_copy_if<field_list<Schema>, owns_storage>,
          class Lasting = mp::mp_copy_if<Fields, outlasts_a_call>,
          class Fresh = mp::mp_copy_if<Fields, is_refreshed>>
class sample_row;

/// Each call finds its plain numbers, maps and peaks as a new row has them. The lists in braces
/// are not folds, which clang limits to 256 terms.
template <class Schema, class... Fields, class... Lasting, class... Fresh>
class sample_row<Schema, mp::mp_list<Fields...>, mp::mp_list<Lasting...>, mp::mp_list<Fresh...>> {
    using in_order = bool const[];
    struct totals : field_total<Fields>... {};

public:
    sample_row() = default;
    sample_row(sample_row const&) = delete;
    sample_row& operator=(sample_row const&) = delete;
    ~sample_row() = default;

    [[gnu::cold]] void begin([[maybe_unused]] std::span<gauge_mark const> marks = {}) {
        renew(row_), renew(totals_);
        calls_ = 0;
        is_closed_ = false;
        (void)in_order{true,
                       (static_cast<field_total<Lasting>&>(totals_).begin(row_, marks), true)...};
    }

    template <class Body>
    [[gnu::always_inline]] void repeat(Body& body, std::uint64_t calls) {
        calls_ += calls;
        repeat_body(body, row_, calls, call_ending{this});
    }

    /// The same loop with no body.
    [[gnu::always_inline]] void repeat_nothing(std::uint64_t calls) {
        for (calls_ += calls; calls != 0; --calls) {
            asm volatile("" : : : "memory");
            call_ending{this}();
        }
    }

    /// Adds another thread's. Its gauges win, if it set them.
    [[gnu::cold]] void absorb(sample_row& other) {
        close(), other.close();
        calls_ += other.calls_;
        for (std::size_t i = 0; i != erased_.size(); ++i) erased_[i]->absorb(*other.erased_[i]);
    }

    /// No call may follow before the next `begin`.
    [[gnu::cold]] void collect(reading_sink& out) {
        close();
        read_totals(erased_, calls_, out);
    }

    /// The row, with all threads' distributions, texts and gauges. Call it after `collect`.
    Schema& row_for_trials() {
        (void)in_order{
            true, (static_cast<field_total<Lasting>&>(totals_).ready_for_trials(row_), true)...};
        return row_;
    }

private:
    struct call_ending {
        sample_row* of;

        /// All are read before any is refreshed, which may empty an optional schema.
        [[gnu::always_inline]] void operator()() const {
            (void)in_order{
                true,
                (static_cast<field_total<Fields>&>(of->totals_).end_call(of->row_, of->model_),
                 true)...};
            (void)in_order{true, (Fresh::path_type::restore(of->row_, of->model_), true)...};
        }
    };

    /// An atomic member cannot be assigned.
    template <class T>
    static void renew(T& held) {
        held.~T();
        ::new (static_cast<void*>(&held)) T{};
    }

    [[gnu::cold]] void close() {
        if (std::exchange(is_closed_, true)) return;
        (void)in_order{true,
                       (static_cast<field_total<Lasting>&>(totals_).close(row_, model_), true)...};
    }

    Schema row_{};
    totals totals_{};
    Schema const model_{};
    std::array<any_total*, sizeof...(Fields)> erased_{
        &static_cast<field_total<Fields>&>(totals_).total...};
    std::uint64_t calls_ = 0;
    bool is_closed_ = false;
};

} // namespace runsheet::detail
