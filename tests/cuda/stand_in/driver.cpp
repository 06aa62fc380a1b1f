// The stand-in for libcuda.so.1. A context is the address of its device.
#include "machine.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <string_view>
#include <thread>
#include <utility>

using stand_in::the_machine;

namespace {

thread_local std::vector<void*> contexts;

template <class Action>
int once_started(char const* function, Action action) {
    std::lock_guard const lock{the_machine().mutex};
    if (int const error = the_machine().enter(function)) return error;
    if (!the_machine().initialised) return 3;
    action();
    return 0;
}

stand_in::device& device_at(int number) {
    return the_machine().devices.at(static_cast<std::size_t>(number));
}

} // namespace

extern "C" {

int cuInit(unsigned /*flags*/) {
    static bool starting = false;
    if (starting) std::abort(); // The real one may deadlock.
    int const error = the_machine().enter(__func__);
    if (error != 0 || std::exchange(the_machine().initialised, true)) return error;
    if (char const* const visible = std::getenv("CUDA_VISIBLE_DEVICES"))
        the_machine().visible_devices = static_cast<int>(std::ranges::count_if(
            std::string_view{visible}, [](char c) { return c == '0' || c == '1'; }));
    if (char const* const injected = std::getenv("CUDA_INJECTION64_PATH")) {
        starting = true;
        reinterpret_cast<int (*)()>(dlsym(dlopen(injected, RTLD_NOW), "InitializeInjection"))();
        starting = false;
    }
    return 0;
}

int cuDriverGetVersion(int* version) {
    *version = the_machine().driver_version;
    return 0;
}

int cuDeviceGetCount(int* count) {
    return once_started(__func__, [&] { *count = the_machine().visible_devices; });
}

int cuDeviceGet(int* device, int ordinal) {
    return once_started(__func__, [&] { *device = ordinal; });
}

int cuDeviceGetName(char* name, int size, int device) {
    return once_started(__func__, [&] {
        std::snprintf(name, static_cast<std::size_t>(size), "Stand-in %d", device);
    });
}

int cuDevicePrimaryCtxGetState(int device, unsigned* /*flags*/, int* active) {
    return once_started(__func__, [&] { *active = device_at(device).active ? 1 : 0; });
}

int cuDevicePrimaryCtxRetain(void** context, int device) {
    return once_started(__func__, [&] {
        if (!device_at(device).active) the_machine().violations.emplace_back("created a context");
        ++device_at(device).retained;
        *context = &device_at(device);
    });
}

int cuDevicePrimaryCtxRelease_v2(int device) {
    return once_started(__func__, [&] { --device_at(device).retained; });
}

int cuCtxGetCurrent(void** context) {
    return once_started(__func__, [&] { *context = contexts.empty() ? nullptr : contexts.back(); });
}

int cuCtxPushCurrent_v2(void* context) {
    return once_started(__func__, [&] { contexts.push_back(context); });
}

int cuCtxPopCurrent_v2(void** context) {
    return once_started(__func__, [&] {
        *context = contexts.back();
        contexts.pop_back();
    });
}

int cuCtxGetDevice(int* device) {
    if (contexts.empty()) return 201;
    return once_started(__func__, [&] { *device = contexts.back() == &device_at(0) ? 0 : 1; });
}

int cuDeviceGetPCIBusId(char* bus, int size, int device) {
    return once_started(__func__,
                        [&] { std::snprintf(bus, static_cast<std::size_t>(size), "%d", device); });
}

int cuDeviceGetAttribute(int* value, int which, int /*device*/) {
    return which != 38 ? 1 : once_started(__func__, [&] { *value = 50 << 20; });
}

int cuMemAlloc_v2(std::uint64_t* address, std::size_t size) {
    return contexts.empty()
               ? 201
               : once_started(__func__, [&] { *address = the_machine().allocated = size; });
}

int cuMemsetD8_v2(std::uint64_t /*address*/, unsigned char /*value*/, std::size_t size) {
    return once_started(__func__, [&] {
        auto& m = the_machine();
        if (size != m.allocated || !m.enabled.empty() || m.counting)
            m.violations.emplace_back("a flush was measured");
    });
}

int cuMemFree_v2(std::uint64_t /*address*/) {
    return once_started(__func__, [&] { the_machine().allocated = 0; });
}

int cuCtxSynchronize() {
    if (contexts.empty()) return 201;
    return once_started(__func__, [] {
        std::this_thread::sleep_until(static_cast<stand_in::device*>(contexts.back())->busy_until);
    });
}
}
