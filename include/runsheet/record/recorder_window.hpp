#pragma once
// A recorder's totals over some time, and which of its keys are null there.
#include <runsheet/record/share.hpp>
#include <runsheet/schema/arithmetic.hpp>
#include <runsheet/schema/fields.hpp>
#include <runsheet/schema/sample_info.hpp>

#include <array>
#include <concepts>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace runsheet::detail {

/// A measurement that a plain row converts to, as `total().value_or(Schema{})` needs.
template <schema Schema>
struct recorded : measurement<Schema> {
    recorded(Schema const& totals = {}) : measurement<Schema>{{{totals}}, {}} {}

    [[nodiscard]] static recorded const& unset_row() {
        static recorded const nothing;
        return nothing;
    }
};

/// What was recorded while it was open.
template <schema Schema>
struct recorder_window {
    using stored_fields = mp::mp_copy_if<field_list<Schema>, owns_storage>;
    template <class Field>
    using is_real_counter = std::bool_constant<real_counter<Field>>;
    using real_counters = mp::mp_copy_if<stored_fields, is_real_counter>;

    Schema totals{};
    std::array<bool, mp::mp_size<stored_fields>::value> written{};
    /// What each float counter's member had too few digits for.
    std::array<double, mp::mp_size<real_counters>::value> rounded_off{};
    std::string_view overflowed;

    template <class Field>
    void add(loaded_t<typename Field::stored_type> const& value) {
        bool const was_written =
            std::exchange(written[mp::mp_find<stored_fields, Field>::value], true);
        auto* const total = Field::path_type::find(totals);
        try {
            if (total == nullptr || (Field::kind == kind::peak && !was_written)) {
                detail::assign(Field::path_type::make(totals), value);
            } else {
                change_loaded(*total,
                              [&](auto& sum) { combine<Field::kind>(sum, value, Field::key); });
            }
        } catch (std::range_error const&) {
            overflowed = Field::key;
        }
    }

    template <real_counter Field, std::floating_point Wide>
    void add_real(Wide amount) {
        using stored = typename Field::stored_type;
        add<Field>(from_number<stored>(0)); // So that it is not null.
        stored& total = Field::path_type::make(totals);
        double& rest = rounded_off[mp::mp_find<real_counters, Field>::value];
        Wide const exact = amount + rest + detail::to_number(total);
        total = from_number<stored>(static_cast<number_t<stored>>(exact));
        auto const kept = detail::to_number(total);
        rest = is_finite(kept) ? static_cast<double>(exact - kept) : 0;
    }

    /// Names each key that has no value, a gauge or peak that nothing set among them.
    void explain_nulls(sample_info& info) const {
        bool reads_as_zero = false;
        mp::mp_for_each<stored_fields>([&]<class Field>(Field) {
            bool const is_sum = Field::kind == kind::counter || Field::kind == kind::tally;
            if (is_sum || written[mp::mp_find<stored_fields, Field>::value]) return;
            info.missing.emplace(Field::key, never_recorded);
            reads_as_zero = reads_as_zero || !optional_itself<typename Field::path_type>;
        });
        visit_fields<Schema>([&]<class Field>(Field) {
            if (Field::shows == figure::derived && reads_as_zero)
                info.missing.emplace(Field::key, beside_unset_gauge);
        });
        info.explain_nulls(totals, never_recorded);
    }

    [[nodiscard]] Schema const& checked_totals() const {
        if (!overflowed.empty()) throw_out_of_range("add", overflowed);
        return totals;
    }

    [[nodiscard]] recorded<Schema> with_nulls() const {
        recorded<Schema> all{checked_totals()};
        explain_nulls(all.info);
        return all;
    }
};

} // namespace runsheet::detail
