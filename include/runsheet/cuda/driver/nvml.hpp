#pragma once
// The few NVML calls that runsheet makes, found at run time.
#include <runsheet/cuda/driver/devices.hpp>
#include <runsheet/cuda/driver/loader.hpp>
#include <runsheet/schema/concat.hpp>

#include <array>
#include <cstdint>
#include <dlfcn.h>
#include <stdexcept>
#include <string>

namespace runsheet::detail {

class nvml {
public:
    enum clock : std::uint8_t { sm = 1, memory = 2 };

    /// Loads and starts NVML on first use. It and every member throw `std::runtime_error`.
    static nvml const& get() {
        static nvml const loaded{open()};
        return loaded;
    }

    [[nodiscard]] std::string driver_version() const {
        std::array<char, 96> text{};
        require(driver_version_(text.data(), text.size() - 1), "the driver's version");
        return text.data();
    }

    /// NVML numbers GPUs in its own way, and ignores CUDA_VISIBLE_DEVICES; their bus does not.
    [[nodiscard]] void* handle_of(int cuda_device) const {
        std::array<char, 32> bus{};
        require_driver(more_of_driver().bus_id(bus.data(), bus.size() - 1, cuda_device),
                       "find the GPU's bus");
        void* handle = nullptr;
        require(by_bus_(bus.data(), &handle), "the GPU");
        return handle;
    }

    [[nodiscard]] unsigned megahertz(void* gpu, clock which, bool greatest = false) const {
        unsigned value = 0;
        require((greatest ? max_clock_ : clock_)(gpu, which, &value), "a clock");
        return value;
    }

    /// For power or heat. Being idle, or held at a clock that the user set, is not throttling.
    [[nodiscard]] bool is_throttled(void* gpu) const {
        constexpr unsigned long long power_cap = 0x4, slowdown = 0x8, sync_boost = 0x10,
                                     software_heat = 0x20, hardware_heat = 0x40, power_brake = 0x80;
        unsigned long long reasons = 0;
        require(reasons_(gpu, &reasons), "the reasons for a clock");
        return (reasons & (power_cap | slowdown | sync_boost | software_heat | hardware_heat |
                           power_brake)) != 0;
    }

private:
    explicit nvml(void* library) : library_{library} {
        int (*const init)() = library_symbol{library, "nvmlInit_v2"};
        require(init(), "anything");
    }

    static void* open() {
        if (void* const library = dlopen("libnvidia-ml.so.1", RTLD_LAZY)) return library;
        fail<std::runtime_error>({"NVML was not found: ", last_dlerror()});
    }

    static void require(int result, char const* what) {
        if (result != 0) fail<std::runtime_error>({"NVML cannot read ", what, ": error ", result});
    }

    static constexpr char const* reasons_name = "nvmlDeviceGetCurrentClocksEventReasons";
    static constexpr char const* older_reasons_name = "nvmlDeviceGetCurrentClocksThrottleReasons";

    void* library_;
    int (*driver_version_)(char*, unsigned) = library_symbol{library_,
                                                             "nvmlSystemGetDriverVersion"};
    int (*by_bus_)(char const*, void**) = library_symbol{library_,
                                                         "nvmlDeviceGetHandleByPciBusId_v2"};
    int (*clock_)(void*, unsigned, unsigned*) = library_symbol{library_, "nvmlDeviceGetClockInfo"};
    int (*max_clock_)(void*, unsigned, unsigned*) = library_symbol{library_,
                                                                   "nvmlDeviceGetMaxClockInfo"};
    int (*reasons_)(void*, unsigned long long*) = library_symbol{
        library_, dlsym(library_, reasons_name) != nullptr ? reasons_name : older_reasons_name};
};

} // namespace runsheet::detail
