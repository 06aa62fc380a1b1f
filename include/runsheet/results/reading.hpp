#pragma once
// A schema's values with their types erased, so that what handles them is compiled once.
#include <runsheet/results/stored_value.hpp>
#include <runsheet/schema/fields.hpp>
#include <runsheet/schema/sample_info.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace runsheet::detail {

/// Those values of a distribution that lie close together.
struct bucket {
    std::size_t index = 0;
    std::optional<double> value{}; ///< The middle, unless all that was observed lies to one side.
    std::uint64_t count = 0;
    double middle = 0;

    void add(bucket const& more) {
        count += more.count;
        if (value && more.value)
            value =
                std::clamp(middle, std::min(*value, *more.value), std::max(*value, *more.value));
    }
};

/// The least and the most that one call gave a key. Both are NaN if any call gave that.
struct call_span {
    double least = 0;
    double most = 0;
};

/// One key's value in one sample.
struct reading {
    stored_value value{};
    std::vector<bucket> buckets{}; ///< Behind a percentile, which cannot be pooled without them.
    /// For limits, where the value does not tell: it is of many calls, or is null as NaN is.
    std::optional<call_span> span{};
    double share_of_calls = 1; ///< That gave a plain float a value.
    /// It is a declared gauge that ended as it began, which may or may not have been set.
    bool is_untouched = false;
    /// What such a gauge began with, if it has a limit and only later calls changed it.
    std::optional<double> held_at_first{};
};

// Not inlined: a schema has many fields but few types, and none of this is timed.
template <class T>
[[gnu::noinline, gnu::cold]] void append_reading(std::vector<reading>& out, std::string_view key,
                                                 T const& value, sample_info& info) {
    explain_if_null(info.missing, key, value, unset_by_body);
    reading& added = out.emplace_back();
    if (!info.missing.contains(key)) added.value = to_stored(value);
    if constexpr (quantity<T>) {
        if (!is_finite(detail::to_number(value))) added.span = {to_double(value), to_double(value)};
    }
}

template <class Field>
using is_percentile = std::bool_constant<Field::shows == figure::percentile>;

/// Appends one reading for each key. A null that has no reason yet is taken for the body's.
template <schema Schema>
[[gnu::cold]] void append_readings(std::vector<reading>& out, Schema const& row,
                                   sample_info& info) {
    [[maybe_unused]] std::size_t const first = out.size();
    for_each_key(row, [&](std::string_view key, auto const& value) {
        append_reading(out, key, value, info);
    });
    mp::mp_for_each<mp::mp_copy_if<field_list<Schema>, is_percentile>>([&]<class Field>(Field) {
        auto const* const spread = Field::path_type::find(row);
        if (spread == nullptr) return;
        auto& buckets = out[first + mp::mp_find<field_list<Schema>, Field>::value].buckets;
        distribution_access::for_each_bucket(
            *spread, [&](std::size_t index, auto const& value, std::uint64_t count, auto middle) {
                buckets.push_back({index, value ? std::optional{to_double(*value)} : std::nullopt,
                                   count, to_double(middle)});
            });
    });
}

} // namespace runsheet::detail
