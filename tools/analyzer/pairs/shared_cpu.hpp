#pragma once

// Programs that cannot take turns may still run at once on one CPU, where the kernel makes them.
// Their wall time is then void, so this is only for work whose CPU time is all of its time.

#include "model/result.hpp"

#include <runsheet/posix/child.hpp>
#include <runsheet/posix/file.hpp>
#include <runsheet/results/draws.hpp>
#include <runsheet/results/settings.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>
#include <string>
#include <utility>

namespace runsheet::detail::analyzer {

/// Whether that process, or one under it, has a second thread now. CUDA always starts some.
inline bool has_threads(pid_t process) {
    std::string const tasks = concat({"/proc/", process, "/task/"});
    if (matching_paths(tasks + '*').size() > 1) return true;
    std::istringstream children{system_file(concat({tasks, process, "/children"}))};
    for (pid_t child = 0; children >> child;) {
        if (has_threads(child)) return true;
    }
    return false;
}

/// Runs it to its end. The second is whether it used one CPU at most, on one thread.
inline std::pair<child_result, bool> run_watched(child_command command) {
    child_process child{std::move(command)};
    bool is_threaded = false;
    while (!child.has_ended()) {
        is_threaded = is_threaded || has_threads(child.pid());
        child_process::attend(std::array{&child}, 10);
    }
    child_result const& end = child.so_far();
    return {end, !is_threaded && end.cpu_time() < 1.05 * end.charged};
}

/// Whether it is timed by the wall clock, and its CPU time is that but for `slack`.
inline bool only_computes(result const& of, double slack) {
    metric const *const wall = of.find(wall_key), *const cpu = of.find(cpu_key);
    if (of.how != status::ok || of.time_key != wall_key || wall == nullptr || cpu == nullptr ||
        !is_null(value_in(of.context, "gpu")))
        return false;
    return std::abs(figure_of(of, *cpu).value_or(0) / figure_of(of, *wall).value_or(1) - 1) <=
           slack;
}

inline bool is_by_wall_clock(metric const& key) {
    return (key.unit == "s" || key.unit.ends_with("/s")) && key.key != cpu_key &&
           key.key != total_cpu_key;
}

/// Makes CPU time the time, and drops all else that the wall clock gave.
inline void time_by_cpu(result& of) {
    result const measured = of;
    std::erase_if(of.metrics, is_by_wall_clock);
    of.positions = {};
    for (auto const& [wall, cpu] :
         {std::pair{total_wall_key, total_cpu_key}, {wall_key, cpu_key}}) {
        if (measured.find(wall) == nullptr || measured.find(cpu) == nullptr) continue;
        metric& time = of.at(wall) = *measured.find(wall);
        metric const& own = *measured.find(cpu);
        time.numbers = own.numbers;
        time.first = own.first;
        time.reported = own.reported;
    }
    for (auto& round : of.rounds) round.cpu_wait = round.reference_time_s = std::nullopt;
    // They would be of the wait for the other side.
    of.warnings.clear();
}

} // namespace runsheet::detail::analyzer
