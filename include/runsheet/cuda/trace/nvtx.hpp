#pragma once
#include <runsheet/cuda/trace/tracer.hpp>
#include <runsheet/posix/start.hpp>
#include <runsheet/schema/concat.hpp>

#include <cstdlib>
#include <stdexcept>
#include <string>

namespace runsheet::detail {

inline constexpr char const* nvtx_variable = "NVTX_INJECTION64_PATH";

/// Has NVTX report to the CUPTI that is in use. NVTX reads this once, at its first call, so it must
/// come early. Returns why ranges will not be seen, or nothing.
inline std::string route_nvtx_to_cupti() try {
    auto const& cupti = process_wide<tracer>().load();
    if (cupti.version == 130000)
        return "CUPTI 13.0.0 can crash in NVTX calls; install 13.0 Update 1 or later";
    export_variable(nvtx_variable, cupti.path, false);
    // Another file, even of CUPTI, would get the ranges in place of this one.
    std::string const path = environment(nvtx_variable);
    if (dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD) != cupti.api.library)
        return concat({nvtx_variable, " sends NVTX ranges to ", path, "; unset it"});
    process_wide<cupti_attachment>().gets_nvtx = true;
    return {};
} catch (std::runtime_error const& error) {
    return error.what();
}

/// Takes that back, before the first NVTX call. False if there was nothing to take back.
inline bool keep_nvtx_from_cupti() {
    return process_wide<cupti_attachment>().gets_nvtx.exchange(false) &&
           unsetenv(nvtx_variable) == 0;
}

} // namespace runsheet::detail
