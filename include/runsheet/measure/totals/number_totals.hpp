#pragma once
// What the calls of one sample left in a member that is one value. Each class takes a call's value
// with `add` and another thread's total with `absorb`. It gives the member's value in a stand-in
// with `value_in`, and with `finish` makes the reading of the mean call that of the sample.
#include <runsheet/measure/totals/stand_in.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>

namespace runsheet::detail {

/// The least and the most of some values.
template <quantity T>
class value_span {
public:
    void add(number_t<T> value) {
        least_ = value < least_ ? value : least_;
        most_ = value > most_ ? value : most_;
    }
    void absorb(value_span const& other) {
        least_ = std::min(least_, other.least_);
        most_ = std::max(most_, other.most_);
    }

    [[nodiscard]] number_t<T> least() const { return least_; }
    [[nodiscard]] number_t<T> most() const { return most_; }

    [[nodiscard]] call_span in_unit(bool saw_nan) const {
        constexpr double nan = std::numeric_limits<double>::quiet_NaN();
        if (saw_nan) return {nan, nan};
        return {to_double(from_number<T>(least_)), to_double(from_number<T>(most_))};
    }

private:
    number_t<T> least_ = std::numeric_limits<number_t<T>>::max();
    number_t<T> most_ = std::numeric_limits<number_t<T>>::lowest();
};

__extension__ using wide_integer = __int128;

/// Of a plain number, which each call gets afresh. A counter gives the sum, and a gauge the mean of
/// the calls that gave it a value.
template <quantity T, bool IsCounter, bool IsNullable, bool HasLimit>
class sum_of_calls {
    using number = number_t<T>;
    static constexpr bool is_whole = std::is_integral_v<number>;

public:
    [[gnu::always_inline]] void add(T const& value) {
        sum_ += detail::to_number(value);
        if constexpr (IsNullable) ++values_;
        if constexpr (HasLimit || !is_whole) span_.add(detail::to_number(value));
    }

    /// For what other threads added to an atomic after the last call had returned.
    void add_late(long double amount) { late_ += amount; }

    void absorb(sum_of_calls const& other) {
        sum_ += other.sum_;
        late_ += other.late_;
        values_ += other.values_;
        span_.absorb(other.span_);
    }

    [[nodiscard]] std::optional<T> value_in(stand_in which, std::uint64_t calls) const {
        if (values_in(calls) == 0) return std::nullopt;
        return stand_in_value<T>(total(calls), IsCounter ? calls : values_in(calls), which);
    }

    void finish(reading& mean, std::uint64_t calls) const {
        if (values_in(calls) == 0) return;
        if constexpr (IsCounter) mean.value = stored_total<T>(total(calls));
        if constexpr (HasLimit)
            mean.span = span_.in_unit(!is_whole && is_nan(static_cast<double>(sum_)));
    }

private:
    [[nodiscard]] std::uint64_t values_in(std::uint64_t calls) const {
        return IsNullable ? values_ : calls;
    }

    /// Floats that were all the same give exactly that as their mean, however their sum was
    /// rounded.
    [[nodiscard]] long double total(std::uint64_t calls) const {
        auto sum = static_cast<long double>(sum_);
        if constexpr (!is_whole) {
            auto const count = static_cast<long double>(values_in(calls));
            if (!is_nan(sum_) && (is_finite(sum_) || span_.least() == span_.most()))
                sum = std::clamp(sum, count * span_.least(), count * span_.most());
        }
        return sum + late_;
    }

    std::conditional_t<is_whole, wide_integer, std::common_type_t<number, double>> sum_ = 0;
    std::uint64_t values_ = 0;
    value_span<T> span_;
    long double late_ = 0;
};

/// Of a peak, which each call gets afresh too.
template <quantity T>
class peak_of_calls {
public:
    [[gnu::always_inline]] void add(T const& value) { greatest_.observe(value); }
    void add_nan() { greatest_.saw_nan = true; }

    void absorb(peak_of_calls const& other) {
        if (other.greatest_.largest) add(*other.greatest_.largest);
        if (other.greatest_.saw_nan) add_nan();
    }

    [[nodiscard]] std::optional<T> value_in(stand_in /*which*/, std::uint64_t /*calls*/) const {
        return greatest_.largest;
    }

    void finish(reading& greatest, std::uint64_t /*calls*/) const {
        if (greatest_.saw_nan) greatest.span = value_span<T>{}.in_unit(true);
    }

private:
    peak<T> greatest_;
};

/// Of a declared gauge, or of what is no number. It lasts through the sample.
template <class T, bool HasLimit>
class last_of_calls {
    struct no_span {
        void absorb(no_span const& /*other*/) {}
    };
    using span =
        typename mp::mp_if_c<HasLimit, mp::mp_defer<value_span, T>, mp::mp_identity<no_span>>::type;

public:
    void begin(T const& value) { last_ = value; }

    [[gnu::always_inline]] void add(T const& value) {
        if (!is_changed_ && last_ && same(*last_, value)) return;
        is_changed_ = true;
        last_ = value;
        if constexpr (HasLimit) {
            span_.add(detail::to_number(value));
            saw_nan_ = saw_nan_ || is_nan(detail::to_number(value));
        }
    }

    void absorb(last_of_calls const& other) {
        if (other.is_changed_) last_ = other.last_;
        is_changed_ = is_changed_ || other.is_changed_;
        saw_nan_ = saw_nan_ || other.saw_nan_;
        span_.absorb(other.span_);
    }

    [[nodiscard]] std::optional<T> value_in(stand_in which, std::uint64_t /*calls*/) const {
        if constexpr (quantity<T>) {
            if (which == stand_in::other_gauges && is_untouched())
                return same(*last_, gauge_mark<T>()) ? from_number<T>(0) : gauge_mark<T>();
        }
        return last_;
    }

    void finish(reading& last, std::uint64_t /*calls*/) const {
        last.is_untouched = quantity<T> && is_untouched();
        if constexpr (HasLimit) {
            if (is_changed_) last.span = span_.in_unit(saw_nan_);
        }
    }

private:
    [[nodiscard]] bool is_untouched() const { return last_ && !is_changed_; }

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
    span span_;
};

} // namespace runsheet::detail
