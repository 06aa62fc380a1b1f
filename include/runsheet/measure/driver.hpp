#pragma once
// The few CUDA driver calls that runsheet makes, found at run time. No CUDA header is included, so
// this means the same under every compiler; a test holds it to cuda.h.
#include <runsheet/schema/concat.hpp>

#include <atomic>
#include <cstddef>
#include <dlfcn.h>
#include <link.h>
#include <stdexcept>
#include <string>

namespace runsheet::detail {

inline constexpr char const* driver_soname = "libcuda.so.1";

/// Converts to the function of that name, or throws if the library lacks it.
struct library_symbol {
    void* library;
    char const* name;

    template <class Function>
    operator Function*() const {
        void* const found = dlsym(library, name);
        if (found == nullptr) fail<std::runtime_error>({"the library lacks ", name});
        return reinterpret_cast<Function*>(found);
    }
};

struct driver_api {
    void* library;
    int (*init)(unsigned flags) = library_symbol{library, "cuInit"};
    int (*version)(int*) = library_symbol{library, "cuDriverGetVersion"};
    int (*device_count)(int*) = library_symbol{library, "cuDeviceGetCount"};
    int (*device_at)(int* device, int ordinal) = library_symbol{library, "cuDeviceGet"};
    int (*device_name)(char*, int size, int device) = library_symbol{library, "cuDeviceGetName"};
    int (*primary_state)(int device, unsigned* flags,
                         int* active) = library_symbol{library, "cuDevicePrimaryCtxGetState"};
    int (*retain_primary)(void**, int device) = library_symbol{library, "cuDevicePrimaryCtxRetain"};
    int (*release_primary)(int device) = library_symbol{library, "cuDevicePrimaryCtxRelease_v2"};
    int (*current_context)(void**) = library_symbol{library, "cuCtxGetCurrent"};
    int (*push_context)(void*) = library_symbol{library, "cuCtxPushCurrent_v2"};
    int (*pop_context)(void**) = library_symbol{library, "cuCtxPopCurrent_v2"};
    int (*synchronize)() = library_symbol{library, "cuCtxSynchronize"};

    /// Calls `visit(device)` for each GPU on which the program has a primary context.
    template <class Visitor>
    void for_each_active_device(Visitor&& visit) const {
        int count = 0;
        if (device_count(&count) != 0) return;
        for (int ordinal = 0; ordinal < count; ++ordinal) {
            int device = 0;
            unsigned flags = 0;
            int active = 0;
            if (device_at(&device, ordinal) != 0) continue;
            if (primary_state(device, &flags, &active) == 0 && active != 0) visit(device);
        }
    }
};

/// How many libraries the process has ever opened.
inline unsigned long long libraries_opened() {
    unsigned long long count = 0;
    dl_iterate_phdr(
        [](dl_phdr_info* module, std::size_t, void* out) {
            *static_cast<unsigned long long*>(out) = module->dlpi_adds;
            return 1;
        },
        &count);
    return count;
}

/// The driver if the program has loaded it, else nullptr. It loads and initialises nothing.
inline driver_api const* loaded_driver() {
    static std::atomic<driver_api const*> found{nullptr};
    static std::atomic<unsigned long long> absent_at{0};
    if (auto const* const driver = found.load(std::memory_order_acquire)) return driver;

    // This runs inside the clocks, and a dlopen that finds nothing has searched the disk. So ask
    // again only after some library was loaded.
    auto const loaded = libraries_opened();
    if (loaded == absent_at.load(std::memory_order_relaxed)) return nullptr;
    void* const library = dlopen(driver_soname, RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) {
        absent_at.store(loaded, std::memory_order_relaxed);
        return nullptr;
    }
    try {
        static driver_api const driver{library};
        found.store(&driver, std::memory_order_release);
        return &driver;
    } catch (std::runtime_error const& error) {
        fail<std::runtime_error>({"cannot use ", driver_soname, ": ", error.what()});
    }
}

} // namespace runsheet::detail
