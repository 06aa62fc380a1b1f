#pragma once
// Counts allocations through glibc's hooks. Those work only in a process that has
// preloaded libc_malloc_debug, so no other pass pays for them.
#include <runsheet/measure/driver.hpp>
#include <runsheet/metrics/cpu_details.hpp>
#include <runsheet/schema/concat.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <utility>

#include <dlfcn.h>
#include <gnu/libc-version.h>

namespace runsheet::detail {

inline constexpr char const* malloc_hooks_library = "libc_malloc_debug.so.0";

/// Counts the heap's allocations. There is one in a process, which stays hooked until it ends.
class heap_probe {
public:
    /// Throws unless both `malloc` and `new` reach the hooks.
    static heap_probe& hooked() {
        // Before that, `__libc_malloc` calls the hook itself.
        if (strverscmp(gnu_get_libc_version(), "2.34") < 0)
            throw std::runtime_error{"counting allocations needs glibc 2.34 or later"};
        heap_probe& probe = *(only = new heap_probe);
        set_hook(
            "__malloc_hook", +[](std::size_t size, void const*) {
                return only->replace(nullptr, size, [&] { return only->malloc_(size); });
            });
        set_hook(
            "__memalign_hook", +[](std::size_t alignment, std::size_t size, void const*) {
                return only->replace(nullptr, size,
                                     [&] { return only->memalign_(alignment, size); });
            });
        set_hook(
            "__realloc_hook", +[](void* block, std::size_t size, void const*) {
                return only->replace(block, size, [&] { return only->realloc_(block, size); });
            });
        set_hook(
            "__free_hook", +[](void* block, void const*) {
                only->replace(block, 0, [&]() -> void* { return only->free_(block), nullptr; });
            });
        probe.require_all_seen();
        return probe;
    }

    void start() {
        std::lock_guard const lock{mutex_};
        sizes_.clear();
        count_ = total_ = held_ = peak_ = 0;
        counting_ = true;
    }

    void stop() {
        std::lock_guard const lock{mutex_};
        counting_ = false;
    }

    [[nodiscard]] HeapUsage collect() const {
        HeapUsage used{count_, bytes{total_}};
        used.heap_peak.observe(bytes{peak_});
        return used;
    }

private:
    heap_probe() = default;

    template <class Hook>
    static void set_hook(char const* name, Hook* hook) {
        for (char const* const version : {"GLIBC_2.2.5", "GLIBC_2.17"}) { // x86-64, and AArch64.
            if (void* const variable = dlvsym(RTLD_DEFAULT, name, version))
                *static_cast<Hook**>(variable) = hook;
        }
    }

    /// `call` gives a block of `size` bytes in place of `old`, either of which may be null.
    template <std::invocable Call>
    void* replace(void* old, std::size_t size, Call call) {
        std::lock_guard const lock{mutex_};
        void* const block = call();
        // The map of sizes allocates too, and then comes back here.
        if (!std::exchange(counting_, false)) return block;
        auto const earlier = block != nullptr || size == 0 ? sizes_.find(old) : sizes_.end();
        if (earlier != sizes_.end()) held_ -= sizes_.extract(earlier).mapped();
        if (block != nullptr) {
            sizes_[block] = size;
            ++count_;
            total_ += size;
            peak_ = std::max(peak_, held_ += size);
        }
        counting_ = true;
        return block;
    }

    void require_all_seen() {
        for (std::size_t const size : {8U, 200U, 100'000U}) {
            start();
            void* volatile block = std::malloc(size);
            std::free(block);
            block = ::operator new(size);
            ::operator delete(block);
            stop();
            if (count_ == 2 && total_ == 2 * size && held_ == 0) continue;
            fail<std::runtime_error>(
                {"malloc or new is not glibc's, or glibc's ", malloc_hooks_library,
                 " is not installed; build without another allocator or a sanitizer"});
        }
    }

    static inline heap_probe* only = nullptr;

    // The allocator itself, behind the hooks.
    void* libc_ = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
    void* (*malloc_)(std::size_t) = library_symbol{libc_, "__libc_malloc"};
    void* (*memalign_)(std::size_t, std::size_t) = library_symbol{libc_, "__libc_memalign"};
    void* (*realloc_)(void*, std::size_t) = library_symbol{libc_, "__libc_realloc"};
    void (*free_)(void*) = library_symbol{libc_, "__libc_free"};

    std::recursive_mutex mutex_;
    bool counting_ = false;
    std::unordered_map<void*, std::size_t> sizes_; ///< Of the blocks given out since the start.
    std::uint64_t count_ = 0, total_ = 0, held_ = 0, peak_ = 0;
};

} // namespace runsheet::detail
