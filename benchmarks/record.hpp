#pragma once
// The 24-field record that several benchmarks share. Half its members are durations.
#include <chrono>
#include <cstdint>

struct Step {
    std::chrono::nanoseconds trace, guard, lower, fuse, schedule, codegen, link, load, get, put,
        launch, wait;
    std::uint64_t graphs, breaks, nodes, guards, kernels, hits, misses, fusions, buffers, tokens;
    bool cached, dynamic;
};

/// Calls `duration`, `count` or `flag` with each member's name, as code that is written by hand
/// does.
#define STEP_MEMBERS(duration, count, flag)                                                        \
    duration(trace) duration(guard) duration(lower) duration(fuse) duration(schedule)              \
        duration(codegen) duration(link) duration(load) duration(get) duration(put)                \
            duration(launch) duration(wait) count(graphs) count(breaks) count(nodes) count(guards) \
                count(kernels) count(hits) count(misses) count(fusions) count(buffers)             \
                    count(tokens) flag(cached) flag(dynamic)

inline double in_seconds(std::chrono::nanoseconds time) {
    return static_cast<double>(time.count()) / 1e9;
}
