#pragma once
// What a process that `runsheet profile` traces leaves for it: a file with this as its first line,
// and a `KernelEvent` on each further one.
#include <runsheet/metrics/cuda_profile.hpp>
#include <runsheet/metrics/gpu_conditions.hpp>

#include <boost/describe/class.hpp>
#include <string>

namespace runsheet::detail {

/// Names the folder for those files.
inline constexpr char const* trace_folder_variable = "RUNSHEET_PROFILE_FOLDER";

struct ProcessTrace {
    CudaProfile totals{};
    GpuContext context{};
    std::string problem{}; ///< Why totals are null or lower bounds.
};
BOOST_DESCRIBE_STRUCT(ProcessTrace, (), (totals, context, problem))

} // namespace runsheet::detail
