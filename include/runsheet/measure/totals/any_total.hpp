#pragma once

// What the calls of one sample left in one member, with its type erased.

#include <runsheet/schema/reading_sink.hpp>

#include <cstdint>
#include <span>

namespace runsheet::detail {

/// Only `add`, which takes one call's value, is timed and so inlined. The rest is compiled for each
/// type of member, and not for each member.
class any_total {
public:
    /// Adds another thread's, which has this type. A gauge that it set wins.
    virtual void absorb(any_total const& other) = 0;
    /// Puts each of the member's keys.
    virtual void read(std::uint64_t calls, reading_sink& out) const = 0;

protected:
    any_total() = default;
    any_total(any_total const&) = default;
    any_total& operator=(any_total const&) = default;
    ~any_total() = default;
};

/// Puts each key of a row, but for the derived ones.
inline void read_totals(std::span<any_total* const> totals, std::uint64_t calls,
                        reading_sink& out) {
    for (auto next = totals.begin(); out.next_key() != nullptr;)
        out.next_key()->is_derived ? out.pass_over() : (*next++)->read(calls, out);
}

} // namespace runsheet::detail
