#pragma once
#include <runsheet/schema/members/units.hpp>
#include <runsheet/schema/members/wrappers.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

namespace runsheet {
namespace detail {
struct distribution_access;

/// A `distribution` itself, and not a wrapper around one.
template <class T>
concept distributed_values = std::same_as<T, typename T::distribution_type>;

/// The type of a sum or a mean of `T`s.
template <class T>
struct real_for : std::type_identity<double> {};
template <duration T>
struct real_for<T> : std::type_identity<std::chrono::duration<double, typename T::period>> {};

inline constexpr std::uint32_t million = 1'000'000;

/// A percentile in millionths, in which 99.9 is exact. It is 0 for what is no percentile.
constexpr std::uint32_t millionths_in(double percent) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): std::lround is not constexpr
    return percent > 0 && percent <= 100 ? static_cast<std::uint32_t>(percent * 10'000 + 0.5) : 0;
}

/// Which of `count` values, from 1 and from the lowest, is that percentile.
constexpr std::uint64_t nearest_rank(std::uint64_t count, std::uint32_t millionths) {
    return count / million * millionths + (count % million * millionths + million - 1) / million;
}

} // namespace detail

/// The count, percentiles and maximum of any number of values, in fixed memory: 33 KiB, or 66 KiB
/// for floats. With no `Percentiles` named, its keys are the count, p50, p99 and the maximum; with
/// some, the count, those, the maximum, the sum and the mean. Percentiles are by nearest rank and
/// within 1%. One that is negative, or a float outside [2^-64, 2^65) and not 0, is null.
template <class T, detail::constant... Percentiles>
class distribution {
public:
    using content_type = T;
    using distribution_type = distribution;
    /// A `double` in the key's unit, or a duration of doubles.
    using real_type = typename detail::real_for<T>::type;

    /// Ignores NaN.
    constexpr void observe(T const& value) {
        auto const number = static_cast<double>(detail::to_number(value));
        if (detail::is_nan(number)) return;
        ++buckets_[bucket_of(number)];
        ++count_;
        sum_ += number;
        widen_to(value);
    }

    [[nodiscard]] constexpr std::uint64_t count() const { return count_; }
    [[nodiscard]] constexpr std::optional<T> p50() const { return percentile(50); }
    [[nodiscard]] constexpr std::optional<T> p99() const { return percentile(99); }
    [[nodiscard]] constexpr std::optional<T> max() const { return max_.largest; }

    /// Null unless `percent` is above 0 and at most 100.
    [[nodiscard]] constexpr std::optional<T> percentile(double percent) const {
        auto const rank = detail::nearest_rank(count_, detail::millionths_in(percent));
        if (rank == 0) return std::nullopt;
        std::size_t bucket = 0;
        for (auto seen = buckets_[0]; seen < rank;) seen += buckets_[++bucket];
        return value_of(bucket);
    }

    /// Null if some values were read back from a file that has no sum.
    [[nodiscard]] constexpr std::optional<real_type> sum() const {
        return detail::is_nan(sum_) ? std::nullopt : std::optional{real_type{sum_}};
    }
    [[nodiscard]] constexpr std::optional<real_type> mean() const {
        if (count_ == 0 || detail::is_nan(sum_)) return std::nullopt;
        return real_type{sum_ / static_cast<double>(count_)};
    }

    constexpr distribution& operator+=(distribution const& other) {
        if (!other.min_ || !other.max_.largest) return *this;
        for (std::size_t i = 0; i < buckets_.size(); ++i) buckets_[i] += other.buckets_[i];
        count_ += other.count_;
        sum_ += other.sum_;
        widen_to(*other.min_);
        widen_to(*other.max_.largest);
        return *this;
    }

    /// The sums are left out, since their rounding follows the order of the values.
    friend constexpr bool operator==(distribution const& left, distribution const& right) {
        return left.buckets_ == right.buckets_ && left.min_ == right.min_ &&
               left.max_ == right.max_;
    }

private:
    friend detail::distribution_access;

    static constexpr bool names_percentiles = sizeof...(Percentiles) != 0;
    static constexpr auto shown = [] {
        if constexpr (names_percentiles) {
            return std::array{detail::millionths_in(Percentiles.value())...};
        } else {
            return std::array{detail::millionths_in(50), detail::millionths_in(99)};
        }
    }();

    /// As `observe` for each, with the running figures in registers.
    template <class Number>
    constexpr void observe_all(std::span<Number> numbers) {
        auto const is_ignored = [](Number number) {
            return std::is_floating_point_v<Number> && detail::is_nan(static_cast<double>(number));
        };
        while (!numbers.empty() && is_ignored(numbers.front())) numbers = numbers.subspan(1);
        if (numbers.empty()) return;
        Number least = numbers.front();
        Number most = least;
        double sum = sum_;
        auto count = count_;
        for (Number const exact : numbers) {
            if (is_ignored(exact)) continue;
            auto const number = static_cast<double>(exact);
            ++count;
            ++buckets_[bucket_of(number)];
            sum += number;
            least = exact < least ? exact : least;
            most = exact > most ? exact : most;
        }
        count_ = count;
        sum_ = sum;
        widen_to(detail::from_number<T>(least));
        widen_to(detail::from_number<T>(most));
    }

    /// Calls `visit(bucket, value, count, middle)` for each bucket in use, from the lowest. The
    /// value is empty where a percentile would be.
    template <class Visitor>
    constexpr void for_each_bucket(Visitor&& visit) const {
        for (std::size_t i = 0; i < buckets_.size(); ++i) {
            if (buckets_[i] != 0) visit(i, value_of(i), buckets_[i], real_type{middle_of(i)});
        }
    }

    /// A distribution that reports these figures. Files hold no more than that, so merging what
    /// was read back gives an exact count and maximum but only rough percentiles.
    static constexpr distribution
    from_summary(std::uint64_t count, std::array<std::optional<T>, shown.size()> const& percentiles,
                 T const& max, std::optional<real_type> const& sum) {
        distribution result;
        result.count_ = count;
        result.sum_ = sum ? detail::to_number(*sum) : std::numeric_limits<double>::quiet_NaN();
        result.widen_to(max);
        std::uint64_t placed = 0;
        std::size_t if_null = negative;
        auto const place = [&](std::optional<T> const& value, std::uint64_t up_to_rank) {
            auto const more = up_to_rank - std::exchange(placed, up_to_rank);
            if (!value) return result.buckets_[if_null] += more;
            if_null = too_large;
            result.widen_to(*value);
            return result.buckets_[bucket_of(static_cast<double>(detail::to_number(*value)))] +=
                   more;
        };
        for (std::size_t i = 0; i < shown.size(); ++i)
            place(percentiles[i], detail::nearest_rank(count, shown[i]));
        place(max, count);
        return result;
    }

    // A bucket is a double's exponent and first six fraction bits: 1/64 wide, so its middle is
    // within 0.8% of everything in it.
    static constexpr int dropped_bits = 46;
    static constexpr double lowest = [] {
        if constexpr (detail::quantity<T>) {
            if (std::is_floating_point_v<detail::number_t<T>>) return 0x1p-64;
        }
        return 1.0;
    }();
    static constexpr double limit = 0x1p65;
    static constexpr std::uint64_t first_code =
        std::bit_cast<std::uint64_t>(lowest) >> dropped_bits;
    static constexpr std::size_t negative = 0, zero = 1, too_small = 2, first_regular = 3;
    static constexpr std::size_t too_large =
        first_regular + (std::bit_cast<std::uint64_t>(limit) >> dropped_bits) - first_code;

    static constexpr std::size_t bucket_of(double number) {
        // One test for both ends, which the sign bit fails too.
        std::size_t const regular =
            (std::bit_cast<std::uint64_t>(number) >> dropped_bits) - first_code;
        if (regular < too_large - first_regular) [[likely]]
            return first_regular + regular;
        if (number <= 0) return number < 0 ? negative : zero;
        return number < lowest ? too_small : too_large;
    }

    static constexpr double middle_of(std::size_t bucket) {
        if (bucket == zero) return 0;
        std::uint64_t const code = bucket - first_regular + first_code;
        return std::bit_cast<double>((2 * code + 1) << (dropped_bits - 1));
    }

    constexpr void widen_to(T const& value) {
        max_.observe(value);
        if (!min_ || detail::to_number(value) < detail::to_number(*min_)) min_ = value;
    }

    [[nodiscard]] constexpr std::optional<T> value_of(std::size_t bucket) const {
        if (!min_ || !max_.largest) return std::nullopt;
        if (bucket == negative || bucket == too_small || bucket == too_large) return std::nullopt;
        double const middle = middle_of(bucket);
        if (middle >= static_cast<double>(detail::to_number(*max_.largest))) return max_.largest;
        if (middle <= static_cast<double>(detail::to_number(*min_))) return min_;
        return detail::from_number<T>(static_cast<detail::number_t<T>>(middle));
    }

    std::array<std::uint64_t, too_large + 1> buckets_{};
    std::uint64_t count_ = 0;
    double sum_ = 0;
    std::optional<T> min_;
    peak<T> max_;
    std::uint64_t call_ = 0; ///< The harness counts a body's calls here, from 1.
};

/// For the field table, recorders, and the code that writes and reads files.
struct detail::distribution_access {
    /// The percentiles that are keys, in millionths.
    template <distributed_values Spread>
    static constexpr auto percentiles = Spread::shown;

    template <distributed_values Spread>
    static constexpr bool shows_sum = Spread::names_percentiles;

    static std::uint64_t& call(distributed_values auto& of) { return of.call_; }

    template <distributed_values Spread, class Visitor>
    static constexpr void for_each_bucket(Spread const& of, Visitor&& visit) {
        of.for_each_bucket(visit);
    }

    template <distributed_values Spread, class Number>
    static constexpr void observe_all(Spread& into, std::span<Number> numbers) {
        into.observe_all(numbers);
    }

    template <distributed_values Spread, class... Figures>
    static constexpr Spread from_summary(Figures const&... figures) {
        return Spread::from_summary(figures...);
    }
};

} // namespace runsheet
