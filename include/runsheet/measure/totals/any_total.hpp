#pragma once
// What the calls of one sample left in one member, with its type erased.
#include <runsheet/results/reading.hpp>
#include <runsheet/schema/columns.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace runsheet::detail {

/// Only `add`, which takes one call's value, is timed and so inlined. The rest is compiled for each
/// type of member, and not for each member.
class any_total {
public:
    /// Adds another thread's, which has this type. A gauge that it set wins.
    virtual void absorb(any_total const& other) = 0;
    /// Appends a reading for each of the member's keys, which begin at `keys`.
    virtual void read(column const* keys, std::uint64_t calls, std::vector<reading>& out,
                      sample_info& info) const = 0;

protected:
    any_total() = default;
    any_total(any_total const&) = default;
    any_total& operator=(any_total const&) = default;
    ~any_total() = default;
};

/// Appends a reading for each key. That of a derived key is left for the harness to fill.
template <class = if_used>
void read_totals(std::span<column const> keys, std::span<any_total* const> totals,
                 std::uint64_t calls, std::vector<reading>& out, sample_info& info) {
    std::size_t const first = out.size();
    for (auto next = totals.begin(); out.size() - first != keys.size();) {
        column const& key = keys[out.size() - first];
        if (key.is_derived) {
            out.emplace_back();
        } else {
            (*next++)->read(&key, calls, out, info);
        }
    }
}

/// A sum of `T`s, in the numbers that those have. It is exact where 64 bits hold it.
template <class T>
[[gnu::cold]] stored_value stored_total(long double total) {
    auto const as = [&]<class Number>(Number) {
        if constexpr (duration<T>) {
            return to_stored(
                std::chrono::duration<Number, typename T::period>{static_cast<Number>(total)});
        } else {
            return to_stored(static_cast<Number>(total));
        }
    };
    if constexpr (std::is_integral_v<number_t<T>>) {
        if (total >= -0x1p63L && total < 0x1p63L) return as(std::int64_t{});
        return total > 0 && total < 0x1p64L ? as(std::uint64_t{}) : as(double{});
    } else {
        // So that one call's 0.1f is written as 0.1.
        return static_cast<number_t<T>>(total) == total ? as(number_t<T>{}) : as(double{});
    }
}

} // namespace runsheet::detail
