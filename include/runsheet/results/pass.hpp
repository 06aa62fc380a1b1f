#pragma once
#include <boost/describe/enum.hpp>

namespace runsheet {

/// The harness runs these in order, each with samples of its own, so that a probe which slows the
/// body changes no other pass's numbers. `operators` is for a profiler that may take CUPTI over.
/// The last four are the harness's own: what `state.report` gives, and the counting passes,
/// which have a process each.
BOOST_DEFINE_ENUM_CLASS(pass, untraced, traced, counters, timeline, gpu_counters, operators,
                        reported, instructions, allocations, calls)

namespace detail {

/// How the probes of a pass are run.
struct pass_rules {
    bool starts_slowly = true; ///< So they go outside all other probes.
    bool in_every_round = true;
    bool has_one_sample = false;
    /// The hardware serves one probe at a time, and each calls the body as often as it needs.
    bool replays = false;
};

constexpr pass_rules rules_of(pass which) {
    switch (which) {
    case pass::untraced:
    case pass::counters: return {.starts_slowly = false};
    case pass::timeline: return {.in_every_round = false, .has_one_sample = true};
    case pass::gpu_counters: return {.in_every_round = false, .replays = true};
    case pass::operators: return {.has_one_sample = true};
    default: return {};
    }
}

} // namespace detail
} // namespace runsheet
