#pragma once
#include <runsheet/measure/driver.hpp>
#include <runsheet/schema/concat.hpp>

#include <stdexcept>
#include <string>

namespace runsheet::detail {

inline void require_synced(int result) {
    // A context that was reset, or a driver that is shutting down, has no work to wait for.
    constexpr int deinitialized = 4;
    constexpr int invalid_context = 201;
    constexpr int context_destroyed = 709;
    if (result == 0 || result == deinitialized || result == invalid_context ||
        result == context_destroyed) {
        return;
    }
    fail<std::runtime_error>({"cannot wait for the GPU: CUDA error ", result,
                              "; work that was launched has failed, so its time would be wrong"});
}

/// Waits for this thread's context and for every device's primary context. Does nothing unless the
/// program has itself loaded and initialised the driver. Throws if the GPU reports an error.
inline void sync_devices() {
    driver_api const* const driver = loaded_driver();
    void* current = nullptr;
    if (driver == nullptr || driver->current_context(&current) != 0) return;
    if (current != nullptr) require_synced(driver->synchronize());

    driver->for_each_active_device([&](int device) {
        void* primary = nullptr;
        int result = driver->retain_primary(&primary, device);
        if (result != 0) return require_synced(result);
        if (primary != current) result = driver->push_context(primary);
        if (primary != current && result == 0) {
            result = driver->synchronize();
            driver->pop_context(&primary);
        }
        driver->release_primary(device);
        require_synced(result);
    });
}

} // namespace runsheet::detail
