#pragma once
#include <type_traits>

namespace runsheet {

/// Makes the compiler compute `value`, and assume that any memory it can reach was read and
/// written.
template <class T>
[[gnu::always_inline]] inline void do_not_optimize(T const& value) {
    if constexpr (std::is_integral_v<T> || std::is_pointer_v<T>) {
        asm volatile("" : : "r"(value) : "memory");
    } else {
        asm volatile("" : : "r"(__builtin_addressof(value)) : "memory");
    }
}

/// For a variable: the compiler must also forget its value, so it cannot fold or hoist its uses.
template <class T>
    requires(!std::is_const_v<T>)
[[gnu::always_inline]] inline void do_not_optimize(T& value) {
    if constexpr (std::is_integral_v<T> || std::is_pointer_v<T>) {
        asm volatile("" : "+r"(value) : : "memory");
    } else {
        asm volatile("" : : "r"(__builtin_addressof(value)) : "memory");
    }
}

} // namespace runsheet
