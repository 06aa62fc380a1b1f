#pragma once
// Where what is recorded for one field waits until it is read.
#include <runsheet/schema/field.hpp>
#include <runsheet/schema/members/distribution.hpp>

#include <array>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>

namespace runsheet::detail {

/// Its share is a sum that only grows. A `real_counter`'s would swallow small additions.
template <class Field>
concept integer_counter = Field::kind == kind::counter && Field::shows == figure::whole &&
                          std::is_integral_v<number_t<typename Field::stored_type>>;

/// A gauge that one store sets, as a number is and text is not.
template <class Field, class T = typename Field::stored_type>
concept word_gauge =
    Field::kind == kind::gauge && std::semiregular<T> && std::is_trivially_copyable_v<T> &&
    sizeof(T) <= sizeof(std::uint64_t) && std::atomic<T>::is_always_lock_free;

/// One thread's share of a field that needs a lock.
template <class Field>
struct share {
    std::optional<loaded_t<typename Field::stored_type>> pending;
};

template <class Field>
concept real_counter = Field::kind == kind::counter && Field::shows == figure::whole &&
                       std::is_floating_point_v<number_t<typename Field::stored_type>>;

/// At least a double, since a float stops growing at 2^24 times what is added.
template <real_counter Field>
struct share<Field> {
    std::optional<std::common_type_t<number_t<typename Field::stored_type>, double>> pending;
};

template <class Field>
concept distribution_field = distributed_values<typename Field::stored_type>;

/// The thread queues its values with no lock. Whoever holds its lock may move them to `pending`.
template <distribution_field Field>
struct share<Field> {
    using number = number_t<content_t<typename Field::stored_type>>;

    std::array<number, 128> queue{};
    std::atomic<std::size_t> queued{0};
    std::size_t moved = 0;
    std::optional<typename Field::stored_type> pending;

    /// False once the queue is full. The thread must then call `empty_queue`, under its lock.
    bool push(number value) {
        std::size_t const place = queued.load(std::memory_order_relaxed);
        queue[place] = value;
        queued.store(place + 1, std::memory_order_release);
        return place + 1 != queue.size();
    }

    void move_queued() {
        std::size_t const end = queued.load(std::memory_order_acquire);
        if (end == moved) return;
        distribution_access::observe_all(pending ? *pending : pending.emplace(),
                                         std::span{queue}.first(end).subspan(moved));
        moved = end;
    }

    void empty_queue() {
        move_queued();
        queued.store(moved = 0, std::memory_order_relaxed);
    }
};

/// All threads share one, so that the last write of any stands.
template <word_gauge Field>
struct alignas(16) share<Field> { // In one cache line, or threads would contend for two.
    std::atomic<typename Field::stored_type> value{};
    std::atomic<bool> is_fresh{false};
};

/// Adds to a sum that only this thread writes. False, with nothing added, if it has no room.
template <class Wide>
[[gnu::always_inline]] inline bool add_as_only_writer(std::atomic<Wide>& sum, Wide amount) {
#if defined(__x86_64__) && !defined(__CUDACC__)
    // One instruction, which a signal handler cannot come between. It needs no lock prefix.
    bool wrapped = false;
    if constexpr (std::is_signed_v<Wide>) { // NOLINT(bugprone-branch-clone): the flags differ
        asm volatile("add{q %2, %0| %0, %2}" : "+m"(sum), "=@cco"(wrapped) : "r"(amount));
    } else {
        asm volatile("add{q %2, %0| %0, %2}" : "+m"(sum), "=@ccc"(wrapped) : "r"(amount));
    }
    if (wrapped) [[unlikely]]
        sum.fetch_sub(amount, std::memory_order_relaxed);
    return !wrapped;
#else
    Wide total = 0;
    if (__builtin_add_overflow(sum.load(std::memory_order_relaxed), amount, &total)) [[unlikely]]
        return false;
    sum.store(total, std::memory_order_relaxed);
    return true;
#endif
}

/// One thread's share, which only grows by that thread's adds; readers note how far they have come.
template <integer_counter Field>
struct share<Field> {
    using wide = std::conditional_t<std::is_signed_v<number_t<typename Field::stored_type>>,
                                    std::int64_t, std::uint64_t>;

    std::atomic<wide> sum{0};
    std::atomic<std::uint64_t> writes{0}; // Tells "added 0" from null; kept for optionals only.
    wide drained_sum = 0;
    std::uint64_t drained_writes = 0;

    /// False, with nothing added, if the sum has no room for it.
    bool add(wide amount) {
        if (!add_as_only_writer(sum, amount)) return false;
        if constexpr (Field::path_type::nullable) add_as_only_writer(writes, std::uint64_t{1});
        return true;
    }
};

} // namespace runsheet::detail
