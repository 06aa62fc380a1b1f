#pragma once
// What a result's context says of the GPUs.
#include <runsheet/cuda/driver/devices.hpp>
#include <runsheet/cuda/driver/nvml.hpp>
#include <runsheet/metrics/gpu_conditions.hpp>
#include <runsheet/schema/concat.hpp>

#include <array>
#include <stdexcept>
#include <vector>

namespace runsheet::detail {

inline GpuContext describe_gpus(std::vector<int> const& devices = devices_in_use()) {
    GpuContext context;
    for (int const device : devices) {
        std::array<char, 256> name{};
        if (loaded_driver()->device_name(name.data(), name.size() - 1, device) != 0) continue;
        context.gpu = concat({context.gpu.value_or(""), context.gpu ? ", " : "", name.data()});
    }
    if (devices.empty()) return context;
    try {
        auto const& manager = nvml::get();
        context.gpu_driver = manager.driver_version();
        void* const first = manager.handle_of(devices.front());
        context.gpu_max_sm_clock_mhz = manager.megahertz(first, nvml::sm, true);
        context.gpu_memory_clock_mhz = manager.megahertz(first, nvml::memory);
    } catch (std::runtime_error const&) { // NOLINT(bugprone-empty-catch): the rest stays null
    }
    return context;
}

} // namespace runsheet::detail
