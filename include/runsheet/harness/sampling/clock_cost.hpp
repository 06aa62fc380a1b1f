#pragma once
// What it costs to time nothing, and the warnings for samples that are not much longer.
#include <runsheet/harness/requests.hpp>
#include <runsheet/measure/clock_probes.hpp>
#include <runsheet/measure/runner.hpp>
#include <runsheet/measure/sampling.hpp>
#include <runsheet/results/times.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <string>

namespace runsheet::detail {

class clock_cost {
public:
    /// No sample can be told from one that is this much longer.
    [[nodiscard]] seconds overhead() const {
        return std::max({clock_resolution(), nothing_.wall, nothing_.cpu});
    }

    /// A sample of `round` had `iterations` of `body` on each thread.
    void warn_of_short_times(result& round, any_body& body, std::uint64_t iterations,
                             requests const& asked) const {
        seconds const least{std::ranges::min(wall_times(round))};
        if (least < overhead() * 20) {
            round.warn(concat({"samples are so short that reading the clocks is over 5% of their "
                               "wall or CPU time; ",
                               asked.set_up_serves_one_iteration
                                   ? "have before_each_sample take a count of iterations, and "
                                     "prepare that many inputs"
                                   : "give each more iterations"}));
        }
        // Where a loop lies in memory can double its cost, hence the margin.
        constexpr std::uint64_t empty_iterations = 100'000;
        seconds const empty =
            least_times([&] { body.run_empty(empty_iterations); }).wall / empty_iterations;
        if ((least - nothing_.wall) / iterations < empty * 2.2 &&
            empty * iterations > nothing_.wall) {
            round.warn(
                "the body is about as fast as an empty loop that only adds up its metrics, so it "
                "may have been optimised away; return its result, use runsheet::do_not_optimize, "
                "or give each call more work");
        }
    }

private:
    struct clock_times {
        seconds wall = seconds::max();
        seconds cpu = seconds::max();
    };

    /// The least times of `work` in a few tries, syncs included.
    template <std::invocable Work>
    static clock_times least_times(Work work) {
        erased_probe<wall_probe> wall{wall_probe{}};
        erased_probe<cpu_probe> cpu{cpu_probe{}};
        clock_times least;
        for (int i = 0; i < 5; ++i) {
            sample_info unused;
            run_probed(std::array<probe_switch*, 2>{&cpu, &wall}, work);
            least = {std::min<seconds>(least.wall, wall.source().collect(unused).total_time),
                     std::min<seconds>(least.cpu, cpu.source().collect(unused).total_cpu_time)};
        }
        return least;
    }

    clock_times nothing_ = least_times([] {});
};

} // namespace runsheet::detail
