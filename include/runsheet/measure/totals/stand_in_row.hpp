#pragma once
// A row has no room for the totals of many calls, nor an integer for their mean. So the harness
// works out derived metrics on rows that stand in for the sample; see harness/sampling/derived.hpp.
#include <runsheet/results/reading.hpp>
#include <runsheet/schema/arithmetic.hpp>

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace runsheet::detail {

/// A row of any type, whose numbers can be changed.
class stand_in_row {
public:
    /// Gives the member with that key, or its label, the nearest value that it can hold. Returns
    /// that. Both are in the key's unit.
    virtual double put(std::size_t key, std::string_view label, double value) = 0;
    /// Adds each distribution to itself.
    virtual void double_spreads() = 0;
    /// Appends a reading for each derived key.
    virtual void read_derived(std::vector<reading>& out, sample_info& info) = 0;

protected:
    stand_in_row() = default;
    stand_in_row(stand_in_row const&) = default;
    stand_in_row& operator=(stand_in_row const&) = default;
    ~stand_in_row() = default;
};

/// The nearest `T` to a value in its key's unit.
template <quantity T>
T nearest_to(double value) {
    using limits = std::numeric_limits<number_t<T>>;
    long double number = value;
    if constexpr (duration<T>) number = number * T::period::den / T::period::num;
    if constexpr (limits::is_integer) number = __builtin_roundl(number);
    if (number <= limits::lowest()) return from_number<T>(limits::lowest());
    return from_number<T>(number >= limits::max() ? limits::max()
                                                  : static_cast<number_t<T>>(number));
}

template <class Field>
using is_derived = std::bool_constant<Field::shows == figure::derived>;

template <class Schema>
inline constexpr bool has_derived = mp::mp_any_of<field_list<Schema>, is_derived>::value;

/// It changes the row that it is given.
template <class Schema>
class stand_in_for final : public stand_in_row {
public:
    stand_in_row* take(Schema& row) {
        row_ = &row;
        return this;
    }

    [[gnu::cold]] double put(std::size_t key, std::string_view label, double value) override {
        std::size_t position = 0;
        visit_fields<Schema>([&]<class Field>(Field) {
            if (position++ != key) return;
            using amount = content_t<typename Field::stored_type>;
            if constexpr (Field::shows == figure::whole && quantity<amount>) {
                auto const held = nearest_to<amount>(value);
                auto& member = Field::path_type::make(*row_);
                if constexpr (label_map<typename Field::stored_type>) {
                    member[std::string{label}] = held;
                } else if constexpr (Field::kind == kind::tally) {
                    labelled_access::unbounded(member, label) = held;
                } else {
                    member = held;
                }
                value = to_double(held);
            }
        });
        return value;
    }

    [[gnu::cold]] void double_spreads() override {
        visit_fields<Schema>([&]<class Field>(Field) {
            if constexpr (Field::shows == figure::count) {
                if (auto* const spread = Field::path_type::find(*row_))
                    *spread += typename Field::stored_type{*spread};
            }
        });
    }

    [[gnu::cold]] void read_derived(std::vector<reading>& out, sample_info& info) override {
        mp::mp_for_each<mp::mp_copy_if<field_list<Schema>, is_derived>>([&]<class Field>(Field) {
            Field::read(*row_,
                        [&](auto const& value) { append_reading(out, Field::key, value, info); });
        });
    }

private:
    Schema* row_ = nullptr;
};

} // namespace runsheet::detail
