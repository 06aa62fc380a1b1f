#pragma once
// The row that a body fills, and the totals of what each call of a sample left in it.
#include <runsheet/measure/body.hpp>
#include <runsheet/measure/totals/gathered_totals.hpp>
#include <runsheet/measure/totals/number_totals.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// How one field that owns storage goes through a sample.
template <class Field>
class field_total {
    using path = typename Field::path_type;
    using stored = typename Field::stored_type;
    using value = loaded_t<stored>;
    static constexpr bool has_limit = limits_of<Field>.any();

    static constexpr bool gathers = distributed_values<stored> || labelled_values<stored>;
    /// A float is a gauge without being declared one.
    static constexpr bool lasts =
        Field::kind == kind::gauge &&
        (!quantity<value> || mp::mp_contains<tags_on<path>, kind_tag<kind::gauge>>::value);
    static constexpr bool is_fresh = !gathers && !lasts;

    static auto choose_total() {
        if constexpr (distributed_values<stored>) {
            return gathered_in_row<stored, spread_of_calls<stored>>{};
        } else if constexpr (labelled_values<stored>) {
            return gathered_in_row<stored, labels_of_calls<stored>>{};
        } else if constexpr (label_map<stored>) {
            return labels_of_calls<value>{};
        } else if constexpr (lasts) {
            return last_of_calls<value, has_limit>{};
        } else if constexpr (Field::kind == kind::peak) {
            return peak_of_calls<value>{};
        } else {
            return sum_of_calls<value, Field::kind == kind::counter, path::nullable, has_limit>{};
        }
    }

public:
    /// An optional schema is emptied after each call, unless something gathers in it.
    template <class Schema>
    static void prepare_model(Schema& model) {
        if constexpr (gathers && path::nullable) path::make(model);
    }

    template <class Schema>
    void begin(Schema& row, gauges_begin gauges) {
        if constexpr (!is_fresh) {
            stored* const member = path::find(row);
            if (member == nullptr) return;
            if constexpr (gathers) {
                total_.begin(*member);
            } else {
                if constexpr (quantity<value>) {
                    if (gauges == gauges_begin::marked) *member = gauge_mark<value>();
                }
                total_.begin(detail::loaded(*member));
            }
        }
    }

    template <class Schema>
    [[gnu::always_inline]] void end_call(Schema& row, Schema const& model) {
        stored* const member = path::find(row);
        if constexpr (gathers) {
            total_.end_call(member);
        } else if constexpr (is_fresh && atomic_value<stored>) {
            total_.add(member->exchange(path::find(model)->load()));
        } else if constexpr (is_fresh || quantity<value> ||
                             (path::nullable && !optional_itself<path>)) {
            if constexpr (has_limit && Field::kind == kind::peak) note_nan(row);
            if (path::nullable && member == nullptr) return;
            total_.add(
                static_cast<std::conditional_t<label_map<stored>, stored, value> const&>(*member));
        }
    }

    /// Follows `end_call` of all fields, since it may empty an optional schema.
    template <class Schema>
    [[gnu::always_inline]] static void refresh(Schema& row, Schema const& model) {
        if constexpr (is_fresh && !atomic_value<stored>) path::restore(row, model);
    }

    /// Takes what the row still holds after the last call.
    template <class Schema>
    void close(Schema const& row, Schema const& model) {
        stored const* const member = path::find(row);
        if (member == nullptr) return;
        if constexpr (!is_fresh) {
            total_.add(detail::loaded(*member));
        } else if constexpr (atomic_value<stored> && Field::kind == kind::counter) {
            total_.add_late(static_cast<long double>(detail::to_number(member->load())) -
                            detail::to_number(path::find(model)->load()));
        }
    }

    void absorb(field_total const& other) { total_.absorb(other.total_); }

    template <class Schema>
    void put(Schema& row, stand_in which, std::uint64_t calls) const {
        if (auto const held = total_.value_in(which, calls)) {
            detail::assign(path::make(row), *held);
        } else if constexpr (optional_itself<path>) {
            path::clear(row);
        }
    }

    template <class Schema>
    void finish(stand_in_readings& sample, std::uint64_t calls) const {
        total_.finish(sample.readings[mp::mp_find<field_list<Schema>, Field>::value], calls);
        if constexpr (gathers) {
            if (!total_.has_lost_some()) return;
            std::size_t position = 0;
            visit_fields<Schema>([&]<class Other>(Other) {
                reading& one = sample.readings[position++];
                if (!std::is_same_v<typename Other::path_type, path> &&
                    Other::shows != figure::derived)
                    return;
                one = {};
                sample.info.missing.emplace(
                    Other::key, "a call replaced what earlier calls had added to a distribution or "
                                "labelled values; assign them in every call, or in none");
            });
        }
    }

private:
    /// The path to a `peak` ends in two steps to its largest value.
    template <class Schema>
    void note_nan(Schema const& row) {
        if constexpr (mp::mp_contains<path, into_peak>::value) {
            auto const* const seen = mp::mp_pop_back<mp::mp_pop_back<path>>::find(row);
            if (seen != nullptr && seen->saw_nan) total_.add_nan();
        }
    }

    decltype(choose_total()) total_;
};

template <class Schema, class Fields = mp::mp_copy_if<field_list<Schema>, owns_storage>>
class sample_row;

/// Each call finds its plain numbers, maps and peaks as a new row has them. The lists in braces
/// are not folds, which clang limits to 256 terms.
template <class Schema, class... Fields>
class sample_row<Schema, mp::mp_list<Fields...>> {
    using in_order = bool const[];
    struct totals : field_total<Fields>... {};

public:
    sample_row() { (void)in_order{true, (field_total<Fields>::prepare_model(model_), true)...}; }

    [[gnu::cold]] void begin([[maybe_unused]] gauges_begin gauges) {
        renew(row_), renew(totals_);
        calls_ = 0;
        is_closed_ = false;
        (void)in_order{true, (total<Fields>().begin(row_, gauges), true)...};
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
        (void)in_order{true, (total<Fields>().absorb(other.template total<Fields>()), true)...};
    }

    /// Appends one reading for each key. No call may follow before the next `begin`.
    [[gnu::cold]] void collect(std::vector<reading>& out, sample_info& info) {
        if constexpr (!mp::mp_empty<field_list<Schema>>::value) {
            close();
            auto sample =
                with_derived_keys(columns<Schema>, calls_, [this]([[maybe_unused]] stand_in which) {
                    (void)in_order{true, (total<Fields>().put(row_, which, calls_), true)...};
                    stand_in_readings read;
                    append_readings(read.readings, row_, read.info);
                    return read;
                });
            (void)in_order{true,
                           (total<Fields>().template finish<Schema>(sample, calls_), true)...};
            sample.move_to(out, info);
        }
    }

private:
    struct call_ending {
        sample_row* of;

        [[gnu::always_inline]] void operator()() const {
            (void)in_order{true, (of->total<Fields>().end_call(of->row_, of->model_), true)...};
            (void)in_order{true, (field_total<Fields>::refresh(of->row_, of->model_), true)...};
        }
    };

    /// An atomic member cannot be assigned.
    template <class T>
    static void renew(T& held) {
        std::destroy_at(&held);
        std::construct_at(&held);
    }

    template <class Field>
    field_total<Field>& total() {
        return totals_;
    }

    void close() {
        if (std::exchange(is_closed_, true)) return;
        (void)in_order{true, (total<Fields>().close(row_, model_), true)...};
    }

    Schema row_{};
    totals totals_{};
    Schema model_{};
    std::uint64_t calls_ = 0;
    bool is_closed_ = false;
};

} // namespace runsheet::detail
