#pragma once
#include <runsheet/schema/units.hpp>
#include <runsheet/schema/wrappers.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

namespace runsheet {
namespace detail {
struct distribution_access;
}

/// Count, median, 99th percentile and maximum of any number of values, in fixed memory: 33 KiB,
/// or 66 KiB for floats. Percentiles are by nearest rank and within 1%; count and maximum are
/// exact. A percentile that is negative, or a float outside [2^-64, 2^65) and not 0, is null.
template <class T>
class distribution {
public:
    /// Ignores NaN.
    constexpr void observe(T const& value) {
        auto const number = static_cast<double>(detail::to_number(value));
        if (detail::is_nan(number)) return;
        ++buckets_[bucket_of(number)];
        ++count_;
        widen_to(value);
    }

    [[nodiscard]] constexpr std::uint64_t count() const { return count_; }
    [[nodiscard]] constexpr std::optional<T> p50() const { return at_rank(rank_of(50)); }
    [[nodiscard]] constexpr std::optional<T> p99() const { return at_rank(rank_of(99)); }
    [[nodiscard]] constexpr std::optional<T> max() const { return max_.largest; }

    constexpr distribution& operator+=(distribution const& other) {
        if (!other.min_ || !other.max_.largest) return *this;
        for (std::size_t i = 0; i < buckets_.size(); ++i) buckets_[i] += other.buckets_[i];
        count_ += other.count_;
        widen_to(*other.min_);
        widen_to(*other.max_.largest);
        return *this;
    }

    friend constexpr bool operator==(distribution const&, distribution const&) = default;

private:
    friend detail::distribution_access;

    /// Calls `visit(bucket, value, count)` for each bucket in use, from the lowest. The value is
    /// empty where a percentile would be.
    template <class Visitor>
    constexpr void for_each_bucket(Visitor&& visit) const {
        for (std::size_t i = 0; i < buckets_.size(); ++i) {
            if (buckets_[i] != 0) visit(i, value_of(i), buckets_[i]);
        }
    }

    /// A distribution that reports these four figures. Files hold no more than that, so merging
    /// what was read back gives an exact count and maximum but only rough percentiles.
    static constexpr distribution from_summary(std::uint64_t count, std::optional<T> const& p50,
                                               std::optional<T> const& p99, T const& max) {
        distribution result;
        result.count_ = count;
        result.widen_to(max);
        auto const place = [&](std::optional<T> const& value, std::size_t if_null) -> auto& {
            if (!value) return result.buckets_[if_null];
            result.widen_to(*value);
            return result.buckets_[bucket_of(static_cast<double>(detail::to_number(*value)))];
        };
        place(p50, negative) += result.rank_of(50);
        place(p99, p50 ? too_large : negative) += result.rank_of(99) - result.rank_of(50);
        place(max, too_large) += count - result.rank_of(99);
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
        if (number <= 0) return number < 0 ? negative : zero;
        if (number < lowest) return too_small;
        std::size_t const bucket =
            first_regular + (detail::magnitude_bits(number) >> dropped_bits) - first_code;
        return bucket < too_large ? bucket : too_large;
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

    [[nodiscard]] constexpr std::uint64_t rank_of(std::uint64_t percent) const {
        return count_ / 100 * percent + (count_ % 100 * percent + 99) / 100;
    }

    [[nodiscard]] constexpr std::optional<T> at_rank(std::uint64_t rank) const {
        if (count_ == 0) return std::nullopt;
        std::size_t bucket = 0;
        for (auto seen = buckets_[0]; seen < rank;) seen += buckets_[++bucket];
        return value_of(bucket);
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
    std::optional<T> min_;
    peak<T> max_;
};

/// For the code that writes and reads files.
struct detail::distribution_access {
    template <class T, class Visitor>
    static constexpr void for_each_bucket(distribution<T> const& of, Visitor&& visit) {
        of.for_each_bucket(visit);
    }

    template <class T>
    static constexpr distribution<T> from_summary(std::uint64_t count, std::optional<T> const& p50,
                                                  std::optional<T> const& p99, T const& max) {
        return distribution<T>::from_summary(count, p50, p99, max);
    }
};

} // namespace runsheet
