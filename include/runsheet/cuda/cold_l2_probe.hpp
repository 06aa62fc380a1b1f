#pragma once
#include <runsheet/cuda/devices.hpp>
#include <runsheet/measure/probe.hpp>
#include <runsheet/metrics/gpu_conditions.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace runsheet {

/// Empties the L2 cache of each GPU in use before a run, outside every clock and window. Throws if
/// it cannot, since the times would then be warm ones.
class cold_l2_probe {
public:
    static constexpr bool sets_up_each_sample = true;

    void prepare() {
        flushed_ = 0;
        auto const devices = detail::devices_in_use();
        for (int const device : devices) {
            detail::device_context const context{device};
            detail::current_context const current{context};
            flushed_ += flush(device);
        }
        // A program may have made a context of its own, in place of the primary one.
        int own = 0;
        if (detail::loaded_driver() != nullptr &&
            detail::more_of_driver().current_device(&own) == 0 &&
            std::ranges::count(devices, own) == 0)
            flushed_ += flush(own);
    }
    static void start() {}
    static void stop() {}

    ColdL2 collect(sample_info& info) const {
        if (flushed_ != 0) return {bytes{flushed_}};
        info.explain_nulls(ColdL2{}, detail::no_gpu_in_use);
        return {};
    }

private:
    /// Writes a buffer of the cache's size. It is freed again, so that the body has all the memory.
    static std::size_t flush(int device) {
        using namespace detail;
        auto const& driver = more_of_driver();
        int size = 0;
        require_driver(driver.attribute(&size, l2_size_attribute, device),
                       "read the size of the L2 cache");
        auto const length = static_cast<std::size_t>(size);
        // Work still running on another stream would warm the cache again.
        require_driver(loaded_driver()->synchronize(), "wait for the GPU");
        std::uint64_t address = 0;
        require_driver(driver.allocate(&address, length),
                       "allocate a buffer to flush the L2 cache");
        int result = driver.fill(address, 0, length);
        if (result == 0) result = loaded_driver()->synchronize();
        driver.release(address);
        require_driver(result, "flush the L2 cache");
        return length;
    }

    std::uint64_t flushed_ = 0;
};

} // namespace runsheet
