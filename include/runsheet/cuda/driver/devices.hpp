#pragma once
// The GPUs that the program uses, and their contexts.
#include <runsheet/measure/driver.hpp>
#include <runsheet/schema/concat.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail {

inline constexpr std::string_view no_gpu_in_use = "the program is not using a GPU";
inline constexpr int memory_clock_attribute = 36;
inline constexpr int memory_bus_attribute = 37;
inline constexpr int l2_size_attribute = 38;
inline constexpr int buffer_id_attribute = 7;
inline constexpr int not_supported_error = 801;

/// The driver calls that only some probes make.
struct driver_extras {
    void* library;
    int (*attribute)(int*, int which, int device) = library_symbol{library, "cuDeviceGetAttribute"};
    int (*current_device)(int*) = library_symbol{library, "cuCtxGetDevice"};
    int (*bus_id)(char*, int size, int device) = library_symbol{library, "cuDeviceGetPCIBusId"};
    int (*allocate)(std::uint64_t* address, std::size_t) = library_symbol{library, "cuMemAlloc_v2"};
    int (*fill)(std::uint64_t address, unsigned char,
                std::size_t) = library_symbol{library, "cuMemsetD8_v2"};
    int (*pointer_attribute)(void* value, int which, std::uint64_t address) = library_symbol{
        library, "cuPointerGetAttribute"};
    int (*reset_persisting_l2)() = library_symbol{library, "cuCtxResetPersistingL2Cache"};
};

/// Call it only once the program has loaded the driver.
inline driver_extras const& more_of_driver() {
    static driver_extras const found{loaded_driver()->library};
    return found;
}

inline void require_driver(int result, std::string const& action) {
    if (result != 0) fail<std::runtime_error>({"cannot ", action, ": CUDA error ", result});
}

/// Those on which this process has a primary context. It never starts CUDA to find out.
inline std::vector<int> devices_in_use() {
    std::vector<int> devices;
    if (driver_api const* const driver = loaded_driver())
        driver->for_each_active_device([&](int device) { devices.push_back(device); });
    return devices;
}

/// In bytes a second, by the memory's top clock and its bus. GPU time is summed over the GPUs in
/// use, so of several this is the mean. Empty if one does not say.
inline std::optional<double> peak_bandwidth() {
    auto const devices = devices_in_use();
    double sum = 0;
    for (int const device : devices) {
        int kilohertz = 0, bits = 0;
        if (more_of_driver().attribute(&kilohertz, memory_clock_attribute, device) != 0 ||
            more_of_driver().attribute(&bits, memory_bus_attribute, device) != 0 ||
            kilohertz == 0 || bits == 0)
            return std::nullopt;
        sum += 2 * 1e3 * kilohertz * bits / 8; // Two transfers in each cycle.
    }
    return devices.empty() ? std::nullopt
                           : std::optional{sum / static_cast<double>(devices.size())};
}

/// Holds the primary context of a device that is in use.
class device_context {
public:
    explicit device_context(int device) : device_{device} {
        require_driver(loaded_driver()->retain_primary(&context_, device), "use the GPU's context");
    }
    device_context(device_context const&) = delete;
    device_context& operator=(device_context const&) = delete;
    ~device_context() { loaded_driver()->release_primary(device_); }

    [[nodiscard]] int device() const { return device_; }
    [[nodiscard]] void* get() const { return context_; }

private:
    int device_;
    void* context_ = nullptr;
};

/// Makes a context this thread's for its lifetime.
class current_context {
public:
    explicit current_context(device_context const& context) {
        require_driver(loaded_driver()->push_context(context.get()), "use the GPU's context");
    }
    current_context(current_context const&) = delete;
    current_context& operator=(current_context const&) = delete;
    ~current_context() {
        void* popped = nullptr;
        loaded_driver()->pop_context(&popped);
    }
};

} // namespace runsheet::detail
