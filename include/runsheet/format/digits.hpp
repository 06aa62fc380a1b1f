#pragma once
// Integers as decimal digits, three at a time. A writer may touch up to
// eight characters past the end that it returns.
#include <runsheet/schema/if_used.hpp>

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace runsheet::detail {

/// Writes the bytes of `word`, from the lowest.
template <std::unsigned_integral Word>
[[gnu::always_inline]] inline void write_bytes(char* at, Word word) {
    if constexpr (std::endian::native == std::endian::big)
        word = static_cast<Word>(__builtin_bswap64(word) >> (64 - 8 * sizeof word));
    std::memcpy(at, &word, sizeof word);
}

/// For each number below 1,000: its three digits as characters, the first in the lowest byte. The
/// highest byte says how many of them come before its trailing zeros.
template <class = if_used>
inline constexpr auto digit_groups = [] {
    struct {
        std::uint32_t of[1000]; // A std::array would be slower to compile.
    } groups{};
    for (std::uint32_t n = 0; n < 1000; n += 10) {
        std::uint32_t const digits = 0x303030U + n / 100 + (n / 10 % 10 << 8U);
        groups.of[n] = digits + ((n % 100 != 0 ? 2U : n != 0 ? 1U : 0U) << 24U);
        for (std::uint32_t last = 1; last < 10; ++last)
            groups.of[n + last] = digits + (last << 16U) + (3U << 24U);
    }
    return groups;
}();

/// The entries of `digit_groups` for a number below 10^9.
struct nine_digits {
    std::uint32_t high, middle, low;

    template <class IfUsed = if_used>
    [[gnu::always_inline]] static nine_digits of(std::uint32_t value) {
        auto const& group = digit_groups<IfUsed>.of;
        std::uint32_t const millions = value / 1'000'000;
        std::uint32_t const thousands = value / 1000;
        return {group[millions], group[thousands - millions * 1000],
                group[value - thousands * 1000]};
    }

    /// Writes all nine, and returns the end of the last that is not 0.
    [[gnu::always_inline]] char* write(char* at) const {
        write_bytes(at, high), write_bytes(at + 3, middle), write_bytes(at + 6, low);
        if (low >> 24U != 0) [[likely]]
            return at + 6 + (low >> 24U);
        return middle >> 24U != 0 ? at + 3 + (middle >> 24U) : at + (high >> 24U);
    }
};

/// For a value below 10^8. It has no branch on the length, which would be guessed wrongly.
template <class = if_used>
[[gnu::always_inline]] inline char* write_short_unsigned(char* at, std::uint64_t value) {
    auto const [high, middle, low] = nine_digits::of(static_cast<std::uint32_t>(value));
    std::uint64_t const eight = (high >> 8U & 0xFFFFU) | std::uint64_t{middle & 0xFFFFFFU} << 16U |
                                std::uint64_t{low} << 40U;
    int const zeros = std::countr_zero((eight ^ 0x30303030'30303030U) | 1ULL << 56U) / 8;
    write_bytes(at, eight >> (8 * zeros));
    return at + 8 - zeros;
}

/// For a value of nine digits or more.
template <class = if_used>
[[gnu::noinline]] char* write_long_unsigned(char* at,
                                            std::uint64_t value) { // NOLINT(misc-no-recursion)
    if (std::uint64_t const billions = value / 1'000'000'000; billions >= 100'000'000) {
        at = write_long_unsigned(at, billions);
    } else if (billions != 0) {
        at = write_short_unsigned(at, billions);
    }
    nine_digits::of(static_cast<std::uint32_t>(value % 1'000'000'000)).write(at);
    return at + 9;
}

template <class = if_used>
[[gnu::always_inline]] inline char* write_unsigned(char* at, std::uint64_t value) {
    if (value >= 100'000'000) [[unlikely]]
        return write_long_unsigned(at, value);
    return write_short_unsigned(at, value);
}

/// Writes a minus if there is one, moves `at` past it, and returns the value without it.
template <std::integral Integer>
[[gnu::always_inline]] inline std::uint64_t write_sign(char*& at, Integer value) {
    auto const bits = static_cast<std::uint64_t>(+value);
    if constexpr (std::is_signed_v<Integer>) {
        if (value < 0) return *at++ = '-', 0 - bits;
    }
    return bits;
}

} // namespace runsheet::detail
