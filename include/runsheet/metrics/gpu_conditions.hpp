#pragma once
// The state that the GPUs were in for a timed run.
#include <runsheet/schema/members/units.hpp>
#include <runsheet/schema/members/wrappers.hpp>
#include <runsheet/schema/traits.hpp>

#include <boost/describe/class.hpp>
#include <cstdint>
#include <optional>
#include <string>

namespace runsheet {

struct GpuConditions {
    std::optional<bool> gpu_throttled{}; ///< For power or heat, as the run began or ended.
    std::optional<higher_is_better<gauge<std::uint32_t>>> gpu_sm_clock_mhz{}; ///< The lowest.
};
BOOST_DESCRIBE_STRUCT(GpuConditions, (), (gpu_throttled, gpu_sm_clock_mhz))

template <>
inline constexpr trait member_traits<&GpuConditions::gpu_throttled> = trait::marks_disturbed;

template <>
inline constexpr trait member_traits<&GpuConditions::gpu_sm_clock_mhz> =
    trait::describes_conditions;

/// What was written to empty the L2 cache before a sample.
struct ColdL2 {
    std::optional<gauge<bytes>> l2_flushed{};
};
BOOST_DESCRIBE_STRUCT(ColdL2, (), (l2_flushed))

template <>
inline constexpr trait schema_traits<ColdL2> = trait::changes_conditions;

namespace detail {

/// The conditions of the traced pass, under keys of their own.
struct TracedConditions {
    prefixed<"traced", GpuConditions> conditions;
};
BOOST_DESCRIBE_STRUCT(TracedConditions, (), (conditions))

/// The GPUs of a result's context. Null where none is in use, and all but the name where there is
/// no NVML.
struct GpuContext {
    std::optional<std::string> gpu{};
    std::optional<std::string> gpu_driver{};
    std::optional<std::uint32_t> gpu_max_sm_clock_mhz{}; ///< Of the first GPU, as is the next.
    std::optional<std::uint32_t> gpu_memory_clock_mhz{};
};
BOOST_DESCRIBE_STRUCT(GpuContext, (), (gpu, gpu_driver, gpu_max_sm_clock_mhz, gpu_memory_clock_mhz))

} // namespace detail
} // namespace runsheet
