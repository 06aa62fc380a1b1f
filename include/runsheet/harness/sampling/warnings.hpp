#pragma once
// Warnings about a finished experiment's numbers.
#include <runsheet/results/build_info.hpp>
#include <runsheet/results/noise.hpp>
#include <runsheet/results/sample_set.hpp>
#include <runsheet/results/settings.hpp>

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail {

inline void warn_of_noise(sample_set& set) {
    auto const times = set.times();
    if (times.empty()) return;
    if (noise_between(set.times_by_round()) > 0.1) {
        set.warn("noisy result: the rounds differ by over 10%; quiet the machine, or compare "
                 "builds with runsheet ab",
                 warning_kind::noise);
    } else if (set.rounds.size() == 1 && median_noise(times) > 0.02) {
        set.warn("noisy result: even this process's median is not known to 2%; quiet the machine, "
                 "or take more samples with --time-budget or --repeat",
                 warning_kind::noise);
    }
    if (set.clock().taken_in == pass::untraced && set.delayed_samples * 2 >= times.size()) {
        set.warn("the body had to share its CPU, and the wait for it is over 5% of the median "
                 "time; quiet the machine");
    }
    double const mean =
        std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size());
    if (mean > 1.5 * median(times).value_or(mean)) {
        set.warn(
            "the mean time is over 1.5 times the median, so the machine was busy, or the median "
            "leaves out a rare cost; with more iterations in each sample it would count");
    }
}

/// The machine's drift goes both ways, so only a trend that most rounds share is the body's.
inline void warn_of_trend(sample_set& set) {
    std::vector<double> changes;
    for (auto const& times : set.times_by_round()) {
        auto const part = std::ssize(times) / 5;
        if (part < 2) return;
        changes.push_back(median({times.end() - part, times.end()}).value_or(1) /
                          median({times.begin(), times.begin() + part}).value_or(1));
    }
    double const change = median(changes).value_or(1);
    if (change > 1.25 || change < 1 / 1.25) {
        set.warn(std::string{"the body had not settled, and grew over 25% "} +
                 (change > 1 ? "slower" : "faster") +
                 " while it was sampled; a larger --time-budget warms it up for longer");
    }
}

/// A total of a few ticks is mostly rounding, which a median does not average out. One that is
/// always 0 can hide up to a tick, which matters if that is much of a sample.
inline void warn_of_coarse_tick(series const& member, double sample_time, sample_set& set) {
    auto const totals = member.numbers();
    double const tick = member.describes.tick;
    if (member.describes.type != value_class::real || tick <= 1e-9 ||
        member.describes.combines_as != kind::counter || totals.empty())
        return;
    bool const varies = std::ranges::min(totals) != std::ranges::max(totals);
    if (varies ? median(totals) < 50 * tick : totals.front() == 0 && sample_time < 50 * tick) {
        set.warn(std::string{member.describes.key} +
                 " counts in steps too coarse for a sample; give it std::chrono::nanoseconds");
    }
}

/// Those that `set` has, and those that its numbers call for.
inline std::vector<warning> warnings_for(sample_set set, build_info const& build) {
    if (!build.optimized)
        set.warn("this is a debug build; compile with -O2 for times that mean something");
    if (build.sanitized) set.warn("this build has a sanitizer, which slows it");
    if (std::cmp_greater(set.threads, cpu_mask::of_this_thread().count().value_or(INT64_MAX)))
        set.warn(
            "there are more threads than CPUs, so they took turns and did not all run at once");
    warn_of_noise(set);
    warn_of_trend(set);
    for (auto const& key : set.keys) {
        if (key.from != origin::body || key.taken_in != pass::untraced) continue;
        warn_of_coarse_tick(key, median(set.wall_times()).value_or(0), set);
    }
    return std::move(set.warnings);
}

} // namespace runsheet::detail
