#pragma once

// A program's arguments and environment decide which gaps its heap has, and so where its data lies.
// One side could then have a better place in every one of its processes.

#include <cstddef>
#include <cstdlib>

namespace runsheet::detail {

/// Fills the gaps that glibc's heap has, and has what comes next start at `offset` in a page. The
/// memory is never freed, and there is at most 4 MiB of it.
inline void start_heap_at(std::size_t offset) {
    static void* volatile held = nullptr; // Each block points to the last, for a leak checker.
    auto const take = [](std::size_t size) {
        auto* const block = static_cast<void**>(std::malloc(size));
        if (block != nullptr) {
            *block = held;
            held = static_cast<void*>(block);
        }
        return reinterpret_cast<std::size_t>(block);
    };
    constexpr std::size_t page = 4096, large = 16 * page, largest_cached = 1032;
    std::size_t const end = take(large);
    std::size_t filled = 0;
    for (std::size_t size = largest_cached; size > 16; size -= 16) {
        while (filled < 900 * page && take(size) < end) filled += size;
    }
    take(page + (offset - take(page)) % page);
}

} // namespace runsheet::detail
