// The stand-in for libcuda.so.1. A context is the address of its device.
#include "machine.hpp"

#include <cstdio>
#include <thread>

using stand_in::the_machine;

namespace {

thread_local std::vector<void*> contexts;

template <class Action>
int once_started(char const* function, Action action) {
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
    int const error = the_machine().enter(__func__);
    if (error == 0) the_machine().initialised = true;
    return error;
}

int cuDriverGetVersion(int* version) {
    *version = the_machine().driver_version;
    return 0;
}

int cuDeviceGetCount(int* count) {
    return once_started(__func__, [&] { *count = static_cast<int>(the_machine().devices.size()); });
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

int cuCtxSynchronize() {
    if (contexts.empty()) return 201;
    return once_started(__func__, [] {
        std::this_thread::sleep_until(static_cast<stand_in::device*>(contexts.back())->busy_until);
    });
}
}
