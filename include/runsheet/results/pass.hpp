#pragma once
#include <boost/describe/enum.hpp>

namespace runsheet {

/// The harness runs these in order, each with samples of its own, so that a probe which slows the
/// body changes no other pass's numbers. `operators` is for a profiler that may take CUPTI over.
/// The last three are the harness's own: what `state.report` gives, and the two counting passes,
/// which have a process each.
BOOST_DEFINE_ENUM_CLASS(pass, untraced, traced, counters, timeline, gpu_counters, operators,
                        reported, instructions, allocations)

} // namespace runsheet
