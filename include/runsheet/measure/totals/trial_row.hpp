#pragma once
// A row has no room for the totals of many calls, nor an integer for their mean. So the harness
// works out derived metrics on rows that stand in for the sample; see harness/sampling/derived.hpp.
#include <runsheet/schema/arithmetic.hpp>
#include <runsheet/schema/reading_sink.hpp>

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace runsheet::detail {

/// A row of any type, whose numbers can be changed.
class trial_row {
public:
    /// Gives the member with that key, or its label, the nearest value that it can hold. Returns
    /// that. Both are in the key's unit.
    virtual double put(std::size_t key, std::string_view label, double value) = 0;
    /// Has each distribution hold the sample's values twice, or once again.
    virtual void double_spreads(bool twice) = 0;
    /// Puts one derived key. In a trial, false stands for an exception.
    virtual bool read_derived(std::size_t key, reading_sink& out, bool is_trial) = 0;

protected:
    trial_row() = default;
    trial_row(trial_row const&) = default;
    trial_row& operator=(trial_row const&) = default;
    ~trial_row() = default;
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
class trial_row_of final : public trial_row {
public:
    trial_row* take(Schema& row) {
        row_ = &row;
        are_doubled_ = false;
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

    [[gnu::cold]] void double_spreads(bool twice) override {
        if (std::exchange(are_doubled_, twice) == twice) return;
        mp::mp_for_each<spreads>([&]<class Field>(Field) {
            auto* const spread = Field::path_type::find(*row_);
            if (spread == nullptr) return;
            auto& once = std::get<mp::mp_find<spreads, Field>::value>(once_);
            twice ? * spread += (once = *spread) : * spread = once;
        });
    }

    [[gnu::cold]] bool read_derived(std::size_t key, reading_sink& out, bool is_trial) override
        try {
        mp::mp_for_each<mp::mp_copy_if<field_list<Schema>, is_derived>>([&]<class Field>(Field) {
            if (key != mp::mp_find<field_list<Schema>, Field>::value) return;
            Field::read(*row_, reading_putter{&out});
        });
        return true;
    } catch (...) {
        if (!is_trial) throw;
        return false;
    }

private:
    template <class Field>
    using is_spread = std::bool_constant<Field::shows == figure::count>;
    template <class Field>
    using stored_by = typename Field::stored_type;
    using spreads = mp::mp_copy_if<field_list<Schema>, is_spread>;

    Schema* row_ = nullptr;
    mp::mp_rename<mp::mp_transform<stored_by, spreads>, std::tuple> once_;
    bool are_doubled_ = false;
};

} // namespace runsheet::detail
