#pragma once
// Fills CacheTimings around the get and put of any cache.
#include <runsheet/metrics/cache_timings.hpp>
#include <runsheet/record/recorder.hpp>
#include <runsheet/record/scoped_timer.hpp>

#include <chrono>
#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>

namespace runsheet {
namespace detail {

/// A `CacheTimings`, or a `recorder` that leads to one.
template <class Target>
concept cache_target = std::derived_from<Target, CacheTimings> ||
                       requires { Target::template record<&CacheTimings::errors>(1U); };

template <auto Member, cache_target Target, class Value>
void count_in(Target& target, Value const& value) {
    if constexpr (std::derived_from<Target, CacheTimings>) {
        feed(target.*Member, value);
    } else {
        Target::template record<Member>(value);
    }
}

template <cache_target Target>
void count_error(Target& target, std::chrono::nanoseconds time) {
    count_in<&CacheTimings::errors>(target, 1U);
    count_in<&CacheTimings::error_time>(target, time);
}

template <cache_target Target>
void count_get(Target& target, std::chrono::nanoseconds time, bool hit, std::optional<bytes> size) {
    count_in<&CacheTimings::get_time>(target, time);
    count_in<&CacheTimings::get_latency>(target, time);
    hit ? count_in<&CacheTimings::hits>(target, 1U) : count_in<&CacheTimings::misses>(target, 1U);
    if (size) count_in<&CacheTimings::get>(target, *size);
}

template <cache_target Target>
void count_put(Target& target, std::chrono::nanoseconds time, std::optional<bytes> size) {
    count_in<&CacheTimings::put_time>(target, time);
    count_in<&CacheTimings::put_latency>(target, time);
    if (size) count_in<&CacheTimings::put>(target, *size);
}

template <cache_target Target, class Call>
decltype(auto) counting_errors(Target& target, stopwatch const& watch, Call& call) {
    try {
        return call();
    } catch (...) {
        count_error(target, watch.elapsed<std::chrono::nanoseconds>());
        throw;
    }
}

/// The size of the contiguous values that `found` leads to, if that is what it leads to.
template <class Found>
std::optional<bytes> size_of_hit([[maybe_unused]] Found const& found) {
    if constexpr (requires { found->size() * sizeof(*found->data()); }) {
        if constexpr (std::is_trivially_copyable_v<
                          std::remove_pointer_t<decltype(found->data())>>) {
            if (found) return bytes{found->size() * sizeof(*found->data())};
        }
    }
    return std::nullopt;
}

template <class Get>
concept cache_get = requires(Get& get) { static_cast<bool>(get()); };

template <class Put>
concept cache_put = std::same_as<std::invoke_result_t<Put&>, void> ||
                    std::same_as<std::invoke_result_t<Put&>, bool>;

} // namespace detail

/// Times `get()` and returns its result: an optional, pointer or bool that is true for a hit. A hit
/// that holds a string or vector also counts its bytes. An exception is an error, and passes on.
template <detail::cache_target Target, detail::cache_get Get>
auto timed_get(Target& timings, Get&& get) {
    detail::stopwatch const watch;
    auto found = detail::counting_errors(timings, watch, get);
    auto const time = watch.elapsed<std::chrono::nanoseconds>();
    detail::count_get(timings, time, static_cast<bool>(found), detail::size_of_hit(found));
    return found;
}

/// Times `put()`, which stores `size` and returns nothing or a bool. False is an error and is
/// returned; an exception is an error and passes on.
template <detail::cache_target Target, detail::cache_put Put>
bool timed_put(Target& timings, bytes size, Put&& put) {
    detail::stopwatch const watch;
    bool stored = true;
    if constexpr (std::is_void_v<std::invoke_result_t<Put&>>) {
        detail::counting_errors(timings, watch, put);
    } else {
        stored = detail::counting_errors(timings, watch, put);
    }
    auto const time = watch.elapsed<std::chrono::nanoseconds>();
    stored ? detail::count_put(timings, time, size) : detail::count_error(timings, time);
    return stored;
}

} // namespace runsheet
