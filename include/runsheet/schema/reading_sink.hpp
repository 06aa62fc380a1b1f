#pragma once

// How a schema's values reach code that knows nothing of its type, and so is compiled once.

#include <runsheet/schema/columns.hpp>
#include <runsheet/schema/plain_value.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace runsheet {

struct sample_info;

namespace detail {

/// Those values of a distribution that lie close together.
struct bucket {
    std::size_t index = 0;
    std::optional<double> value{}; ///< The middle, unless all that was observed lies to one side.
    std::uint64_t count = 0;
    double middle = 0;
};

/// The least and the most that one call gave a key. Both are NaN if any call gave that.
struct call_span {
    double least = 0;
    double most = 0;
};

/// What a sample's value does not tell of the calls behind it.
struct call_facts {
    /// For limits, where the value is of many calls, or is null as NaN is.
    std::optional<call_span> span{};
    double share_of_calls = 1; ///< That gave a plain float a value.
    /// It is a declared gauge that ended as it began, which may or may not have been set.
    bool is_untouched = false;
    /// What such a gauge began with, if it has a limit and only later calls changed it.
    std::optional<double> held_at_first{};
};

/// Takes one sample's value for each key of a source, in order.
class reading_sink {
public:
    /// The key that `put` gives its value to. Null once all have one.
    [[nodiscard]] virtual column const* next_key() const = 0;
    /// A null may have its reason as its text. The facts last until the next call.
    virtual call_facts& put(plain_value const& value) = 0;
    /// Leaves the next key null, with no reason, for the harness to fill.
    virtual void pass_over() = 0;
    /// Adds to the labelled values that were put last.
    virtual void put_label(std::string_view label, plain_value const& sum) = 0;
    /// For a percentile, which cannot be pooled without them. The key that was put last is 1 back.
    virtual void put_bucket(std::size_t keys_back, bucket const& part) = 0;
    virtual sample_info& info() = 0;

protected:
    reading_sink() = default;
    reading_sink(reading_sink const&) = default;
    reading_sink& operator=(reading_sink const&) = default;
    ~reading_sink() = default;
};

class trial_row;

/// What fills some keys: a body, a probe, or a row that is reported.
class metric_source {
public:
    metric_source() = default;
    metric_source(metric_source const&) = delete;
    metric_source& operator=(metric_source const&) = delete;
    virtual ~metric_source() = default;

    [[nodiscard]] virtual std::span<column const> keys() const = 0;
    virtual void collect(reading_sink& out) = 0;
    /// The row that was last collected. Null unless some key is derived.
    virtual trial_row* row_for_trials() { return nullptr; }
};

// Not inlined: a schema has many fields but few types, and none of this is timed.
template <class T>
[[gnu::noinline, gnu::cold]] call_facts& put_reading(reading_sink& out, T const& value) {
    call_facts& facts = out.put(detail::plain(value));
    if constexpr (labelled_values<T>) {
        for (auto const& [label, sum] : value) out.put_label(label, detail::plain(sum));
    }
    return facts;
}

struct reading_putter {
    reading_sink* out;
    void operator()(auto const& value) const { detail::put_reading(*out, value); }
};

template <class Field>
using is_percentile = std::bool_constant<Field::shows == figure::percentile>;

/// Puts each key of a row.
template <schema Schema>
[[gnu::cold]] void put_row(reading_sink& out, [[maybe_unused]] Schema const& row) {
    using all = field_list<Schema>;
    [&]<class... Fields>(mp::mp_list<Fields...>) {
        [[maybe_unused]] bool const in_order[] = {
            true, (Fields::read(row, reading_putter{&out}), true)...};
    }(all{});
    mp::mp_for_each<mp::mp_copy_if<all, is_percentile>>([&]<class Field>(Field) {
        auto const* const spread = Field::path_type::find(row);
        if (spread == nullptr) return;
        distribution_access::for_each_bucket(
            *spread, [&](std::size_t index, auto const& value, std::uint64_t count, auto middle) {
                out.put_bucket(mp::mp_size<all>::value - mp::mp_find<all, Field>::value,
                               {index, value ? std::optional{to_double(*value)} : std::nullopt,
                                count, to_double(middle)});
            });
    });
}

/// A row that is there already, and outlives this.
template <schema Schema>
class row_source final : public metric_source {
public:
    explicit row_source(Schema const& row) : row_{&row} {}

    [[nodiscard]] std::span<column const> keys() const override { return columns<Schema>; }
    void collect(reading_sink& out) override { put_row(out, *row_); }

private:
    Schema const* row_;
};

} // namespace detail
} // namespace runsheet
