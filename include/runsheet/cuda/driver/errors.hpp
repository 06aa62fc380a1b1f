#pragma once
// What the driver's and CUPTI's error codes mean to a user.
#include <runsheet/schema/concat.hpp>

#include <string>

namespace runsheet::detail {

inline std::string explain_driver_error(int code) {
    std::string const said = concat({" (cuInit returned ", code, ")"});
    switch (code) {
    case 3:
        return concat({"CUDA cannot start in a child that was forked after it had started", said});
    case 34: return concat({"libcuda.so.1 is the toolkit's stub and not an NVIDIA driver", said});
    case 100: return concat({"no CUDA device is visible", said});
    case 803:
        return concat(
            {"the NVIDIA driver's library and kernel module do not match, as after an update "
             "until a reboot",
             said});
    default: return concat({"the NVIDIA driver did not start", said});
    }
}

inline char const* explain_cupti_error(int code) {
    switch (code) {
    case 1:
    case 7: return "CUPTI rejected a call, which is a bug in runsheet; please report it";
    case 14:
        return "another client has used CUPTI's newer activity calls, as PyTorch's CUPTI monitor "
               "does, and the process cannot go back; run without it, or in a fresh process";
    case 8: return "CUPTI cannot allocate its buffers; free some memory";
    case 15:
        return "the NVIDIA driver is too old for this CUPTI; name an older one in RUNSHEET_CUPTI";
    case 23:
    case 39:
        return "another profiler or debugger holds CUPTI; run without it, or in a fresh process";
    case 26: return "another client is using the GPU's counters; stop it or pick another GPU";
    case 27: return "this kind of device or system does not support that";
    case 33: return "a virtual GPU does not offer hardware counters";
    case 35:
        return "hardware counters are restricted; run as root, grant CAP_SYS_ADMIN, or load the "
               "driver "
               "with NVreg_RestrictProfilingToAdminUsers=0";
    case 40:
        return "hardware counters are restricted on this virtual GPU; ask the hypervisor's owner";
    case 41: return "a device in confidential computing mode cannot be traced";
    case 42: return "a mining card cannot be traced";
    case 43: return "a MIG device does not offer hardware counters";
    case 44: return "an SLI device does not offer hardware counters";
    case 45: return "a device under WSL does not offer hardware counters";
    case 46: return "this CUPTI does not know the GPU; install a newer one";
    case 999: return "CUPTI found no usable driver, or failed internally";
    default: return "CUPTI failed";
    }
}

} // namespace runsheet::detail
