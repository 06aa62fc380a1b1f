#pragma once
#include <runsheet/schema/members/units.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace runsheet::detail {

/// Measures the time since it was made.
class stopwatch {
public:
    using clock = std::chrono::steady_clock;

    /// For a coarse integer `Duration`, the number of its ticks that were crossed. Cutting each
    /// interval short instead would sum a thousand 0.4 ms scopes to 0 ms.
    template <duration Duration>
    [[nodiscard]] Duration elapsed(clock::time_point now = clock::now()) const {
        if constexpr (std::is_floating_point_v<typename Duration::rep> ||
                      std::ratio_less_equal_v<typename Duration::period, clock::period>) {
            return std::chrono::duration_cast<Duration>(now - start_);
        } else {
            using ticks = std::chrono::duration<clock::rep, typename Duration::period>;
            return std::chrono::duration_cast<Duration>(floor<ticks>(now) - floor<ticks>(start_));
        }
    }

    void leave_out(clock::duration part) { start_ += part; }

private:
    clock::time_point start_ = clock::now();
};

/// A stopwatch that leaves out what those inside it gave to the same sum. Those are on the same
/// thread, and begin and end while it runs.
class nesting_stopwatch {
public:
    /// `sum` names what the time is added to. With 0 it is added to nothing, and is given whole.
    explicit nesting_stopwatch(std::uintptr_t sum)
        : shared_{sum != 0 ? of_this_thread().find(sum) : nullptr},
          depth_{shared_ != nullptr ? ++shared_->depth : 0},
          given_before_{shared_ != nullptr ? shared_->given : clock::duration{}} {}

    /// Call it once.
    template <duration Duration>
    [[nodiscard]] Duration stop() {
        auto const now = clock::now();
        // A coroutine may end on another thread, or before a scope that began after it.
        if (of_this_thread().has_running(shared_) && shared_->depth-- == depth_) {
            auto const whole = watch_.elapsed<clock::duration>(now);
            auto const given = shared_->given - given_before_;
            auto const inside = given < whole ? given : whole;
            watch_.leave_out(inside);
            shared_->given += whole - inside;
        }
        return watch_.elapsed<Duration>(now);
    }

private:
    using clock = stopwatch::clock;

    /// What one thread's stopwatches for one sum share.
    struct shared_sum {
        std::uintptr_t sum;
        std::size_t depth; ///< How many of them run.
        clock::duration given;
    };

    struct thread_sums {
        std::array<shared_sum, 64> all;
        std::size_t used;

        /// Null if there is no room.
        shared_sum* find(std::uintptr_t sum) {
            for (std::size_t i = used; i-- != 0;) {
                if (all[i].sum == sum) return &all[i];
            }
            while (used != 0 && all[used - 1].depth == 0) --used;
            return used == all.size() ? nullptr : &(all[used++] = {sum, 0, {}});
        }

        [[nodiscard]] bool has_running(shared_sum const* one) const {
            auto const offset =
                reinterpret_cast<std::uintptr_t>(one) - reinterpret_cast<std::uintptr_t>(&all);
            return one != nullptr && offset < sizeof all && one->depth != 0;
        }
    };

    static thread_sums& of_this_thread() {
        static thread_local thread_sums sums{};
        return sums;
    }

    shared_sum* shared_;
    std::size_t depth_;
    clock::duration given_before_;
    stopwatch watch_;
};

} // namespace runsheet::detail
