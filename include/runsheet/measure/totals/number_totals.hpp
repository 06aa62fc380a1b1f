#pragma once
// What the calls of one sample left in a member that is one value.
#include <runsheet/measure/totals/any_total.hpp>

#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>

namespace runsheet::detail {

inline constexpr call_span span_of_nan{std::numeric_limits<double>::quiet_NaN(),
                                       std::numeric_limits<double>::quiet_NaN()};

/// The least and the most of some values.
template <quantity T>
struct value_span {
    number_t<T> least = std::numeric_limits<number_t<T>>::max();
    number_t<T> most = std::numeric_limits<number_t<T>>::lowest();

    [[gnu::always_inline]] void widen(number_t<T> low, number_t<T> high) {
        least = low < least ? low : least;
        most = high > most ? high : most;
    }

    [[nodiscard]] call_span in_unit() const {
        return {to_double(from_number<T>(least)), to_double(from_number<T>(most))};
    }
};

__extension__ using wide_integer = __int128;

/// Of a plain number, which each call gets afresh. A counter gives the sum, and a gauge the mean of
/// the calls that gave it a value.
template <class T, bool IsCounter, bool IsNullable, bool HasLimit>
class sum_of_calls final : public any_total {
    using number = number_t<T>;
    static constexpr bool is_whole = std::is_integral_v<number>;

public:
    [[gnu::always_inline]] void add(T const& value) {
        number const amount = detail::to_number(value);
        sum_ += amount;
        if constexpr (IsNullable) ++values_;
        if constexpr (HasLimit || !is_whole) span_.widen(amount, amount);
    }

    /// For what other threads added to an atomic after the last call had returned.
    void add_late(T const& held, T const& start) {
        sum_ += detail::to_number(held);
        sum_ -= detail::to_number(start);
    }

    [[gnu::cold]] void absorb(any_total const& other) override {
        auto const& more = static_cast<sum_of_calls const&>(other);
        sum_ += more.sum_;
        if constexpr (IsNullable) values_ += more.values_;
        if constexpr (HasLimit || !is_whole) span_.widen(more.span_.least, more.span_.most);
    }

    [[gnu::cold]] void read(std::uint64_t calls, reading_sink& out) const override {
        auto const count = static_cast<long double>(IsNullable ? values_ : calls);
        if (count == 0) return void(out.put({}));
        long double figure = total(count);
        if constexpr (!IsCounter) figure = static_cast<number>(figure / count);
        call_facts& facts = out.put(plain_like<T>(figure));
        if constexpr (IsNullable)
            facts.share_of_calls = static_cast<double>(values_) / static_cast<double>(calls);
        // What is not finite has a span already, which says so.
        if (HasLimit && !facts.span) facts.span = span_.in_unit();
    }

private:
    /// Values that were all the same have exactly that mean, however their sum was rounded.
    [[nodiscard]] long double total([[maybe_unused]] long double count) const {
        auto const sum = static_cast<long double>(sum_);
        if constexpr (!is_whole) {
            long double const product = count * span_.least;
            bool const is_rounding = !is_finite(sum_) || __builtin_fabsl(sum - product) <=
                                                             1e-6L * __builtin_fabsl(product);
            if (span_.least == span_.most && !is_nan(sum_) && is_rounding) return product;
        }
        return sum;
    }

    std::conditional_t<is_whole, wide_integer, std::common_type_t<number, double>> sum_ = 0;
    std::uint64_t values_ = 0;
    value_span<T> span_;
};

/// Of a peak, which each call gets afresh too.
template <quantity T>
class peak_of_calls final : public any_total {
public:
    [[gnu::always_inline]] void add(T const& value) { greatest_.observe(value); }
    void add_nan() { greatest_.saw_nan = true; }

    void absorb(any_total const& other) override {
        peak<T> const& more = static_cast<peak_of_calls const&>(other).greatest_;
        if (more.largest) add(*more.largest);
        if (more.saw_nan) add_nan();
    }

    [[gnu::cold]] void read(std::uint64_t /*calls*/, reading_sink& out) const override {
        call_facts& facts = out.put(greatest_.largest ? plain(*greatest_.largest) : plain_value{});
        if (greatest_.saw_nan) facts.span = span_of_nan;
    }

private:
    peak<T> greatest_;
};

/// Of a declared gauge, or of what is no number. It lasts through the sample.
template <class T, bool HasLimit>
class last_of_calls final : public any_total {
public:
    void begin(T const& value) { last_ = value; }

    [[gnu::always_inline]] void add(T const& value) {
        if (!is_changed_ && last_ && same(*last_, value)) {
            if constexpr (HasLimit) held_at_first_ = to_double(value);
            return;
        }
        is_changed_ = true;
        last_ = value;
        if constexpr (HasLimit) {
            span_.widen(to_double(value), to_double(value));
            saw_nan_ = saw_nan_ || is_nan(detail::to_number(value));
        }
    }

    [[nodiscard]] std::optional<T> const& value() const { return last_; }

    [[gnu::cold]] void absorb(any_total const& other) override {
        auto const& more = static_cast<last_of_calls const&>(other);
        if (more.is_changed_) last_ = more.last_;
        is_changed_ = is_changed_ || more.is_changed_;
        if constexpr (HasLimit) {
            if (more.held_at_first_) held_at_first_ = more.held_at_first_;
            saw_nan_ = saw_nan_ || more.saw_nan_;
            span_.widen(more.span_.least, more.span_.most);
        }
    }

    [[gnu::cold]] void read(std::uint64_t /*calls*/, reading_sink& out) const override {
        if (!last_) return void(out.put({}));
        call_facts& facts = put_reading(out, *last_);
        facts.is_untouched = quantity<T> && !is_changed_;
        if (!HasLimit || !is_changed_) return;
        facts.span = saw_nan_ ? span_of_nan : span_.in_unit();
        facts.held_at_first = held_at_first_;
    }

private:
    static bool same(T const& one, T const& other) {
        if constexpr (quantity<T>) {
            return detail::to_number(one) == detail::to_number(other);
        } else {
            return one == other;
        }
    }

    std::optional<T> last_;
    bool is_changed_ = false;
    bool saw_nan_ = false;
    value_span<double> span_;
    std::optional<double> held_at_first_;
};

} // namespace runsheet::detail
