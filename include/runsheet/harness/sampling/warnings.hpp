#pragma once

// Warnings about an experiment's numbers.

#include <runsheet/posix/cpus.hpp>
#include <runsheet/results/build_info.hpp>
#include <runsheet/results/draws.hpp>
#include <runsheet/schema/concat.hpp>

#include <algorithm>
#include <vector>

namespace runsheet::detail {

inline void warn_of_noise(result& of) {
    auto const times = times_of(of);
    if (times.empty()) return;
    if (noise_of(of) > 0.1) {
        of.warn("noisy result: the rounds differ by over 10%; quiet the machine, or compare "
                "builds with runsheet ab",
                warning_kind::noise);
    } else if (of.rounds.size() == 1 && median_noise(times) > 0.02) {
        of.warn(
            "noisy result: even this process's usual time is not known to 2%; quiet the machine, "
            "or take more samples with --time-budget or --repeat",
            warning_kind::noise);
    }
    std::vector<double> waits, all_waits;
    for (auto const& round : time_draws(of)) {
        waits.push_back(round.wait);
        all_waits.push_back(round.waited);
    }
    auto const is_own_time = [](metric const& key) {
        return key.from == origin::body && key.unit == "s";
    };
    if (median(all_waits) > 0.05 && std::ranges::any_of(of.metrics, is_own_time)) {
        of.warn("the body waited for a CPU, which is in the durations that it timed itself; quiet "
                "the machine",
                warning_kind::noise);
    }
    if (median(waits) > 0.05) {
        of.warn("the body had to share its CPU, and over 5% of its time may be the wait for that; "
                "quiet the machine");
    }
}

/// The machine's drift goes both ways, so only a trend that most rounds share is the body's.
inline void warn_of_trend(result& of) {
    std::vector<double> changes;
    for (auto const& times : times_by_round(of)) {
        auto const part = std::ssize(times) / 5;
        if (part < 2) return;
        changes.push_back(median({times.end() - part, times.end()}).value_or(1) /
                          median({times.begin(), times.begin() + part}).value_or(1));
    }
    double const change = median(changes).value_or(1);
    if (change > 1.25 || change < 1 / 1.25) {
        of.warn(concat({"the body had not settled, and grew over 25% ",
                        change > 1 ? "slower" : "faster",
                        " while it was sampled; a larger --time-budget warms it up for longer"}));
    }
}

/// A total of a few ticks is mostly rounding, which a median does not average out. One that is
/// always 0 can hide up to a tick, which matters if that is much of a sample.
inline void warn_of_coarse_tick(result& round, metric const& member, double tick) {
    if (member.type != value_class::real || tick <= 1e-9 || member.combines_as != kind::counter)
        return;
    auto const totals = member.known();
    if (totals.empty()) return;
    bool const varies = std::ranges::min(totals) != std::ranges::max(totals);
    if (varies ? median(totals) < 50 * tick
               : totals.front() == 0 && median(wall_times(round)) < 50 * tick) {
        round.warn(concat({member.key, " counts in steps too coarse for a sample; give it "
                                       "std::chrono::nanoseconds"}));
    }
}

/// Adds those that only all its rounds together can call for.
inline void warn_of_whole(result& of, build_info const& build) {
    if (of.how != status::ok) return;
    if (!build.optimized)
        of.warn("this is a debug build; compile with -O2 for times that mean something");
    if (build.sanitized) of.warn("this build has a sanitizer, which slows it");
    if (auto const cpus = cpu_mask::of_this_thread().count();
        cpus && of.threads > static_cast<double>(*cpus))
        of.warn("there are more threads than CPUs, so they took turns and did not all run at once");
    warn_of_noise(of);
    warn_of_trend(of);
}

} // namespace runsheet::detail
