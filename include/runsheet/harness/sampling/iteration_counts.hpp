#pragma once
#include <runsheet/harness/options.hpp>
#include <runsheet/harness/round.hpp>
#include <runsheet/results/times.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>

namespace runsheet::detail {

/// Says how many iterations a sample of each pass has on each thread.
struct iteration_counts {
    sampling_rules const* rules;
    round_plan const* round;
    bool set_up_serves_one = false; ///< The benchmark's own, before each sample.
    bool probe_sets_up = false;
    std::uint64_t untraced = 1;

    /// The untraced count, if something other than the clock decides it.
    std::optional<std::uint64_t> fixed(result& taken) const {
        if (round->index != 0) return earlier_in(pass::untraced, taken);
        std::optional<std::uint64_t> const given = rules->iterations;
        if (set_up_serves_one && given > 1U) {
            taken.warn("before_each_sample ran once for several iterations, so all but "
                       "the first may have found their input used");
        }
        if (probe_sets_up && given > 1U) {
            taken.warn("a sample has several iterations, and only the first finds what a "
                       "probe set up, such as a cold cache");
        }
        if (set_up_serves_one || probe_sets_up) return given.value_or(1);
        return given;
    }

    /// `taken` has the untraced pass of one of so many `rounds`.
    [[nodiscard]] std::uint64_t in(pass which, result const& taken, std::uint64_t rounds) const {
        switch (which) {
        case pass::timeline: return std::min<std::uint64_t>(untraced, 10);
        case pass::operators: return for_operators(taken, rounds);
        case pass::gpu_counters: return 1;
        // GPU times need no long sample, and every traced launch is a record to decode.
        case pass::traced:
            return rules->iterations.value_or(std::min<std::uint64_t>(untraced, 1000));
        default: return untraced;
        }
    }

private:
    /// 0 in the first round.
    [[nodiscard]] std::uint64_t earlier_in(pass which, result const& taken) const {
        return pass_in(round->earlier, which).iterations /
               static_cast<std::uint64_t>(taken.threads);
    }

    /// torch.profiler takes far longer to sum up its events than the body to make them, so its one
    /// sample gets a tenth of the round's time.
    [[nodiscard]] std::uint64_t for_operators(result const& taken, std::uint64_t rounds) const {
        constexpr std::uint64_t most = 100;
        if (auto const earlier = earlier_in(pass::operators, taken); earlier != 0) return earlier;
        if (rules->iterations || set_up_serves_one || probe_sets_up)
            return std::min(untraced, most);
        double const samples = rules->budget.count() / static_cast<double>(10 * rounds) /
                               median(wall_times(taken)).value_or(1);
        return static_cast<std::uint64_t>(
            std::clamp<double>(samples * static_cast<double>(untraced), 1, most));
    }
};

} // namespace runsheet::detail
