#pragma once
// How many iterations make a sample, how many samples a round, and how many rounds an answer.
#include <runsheet/results/noise.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace runsheet::detail {

using seconds = std::chrono::duration<double>;

/// The smallest step that the wall clock shows, which is at least the cost of reading it.
inline seconds clock_resolution() {
    using clock = std::chrono::steady_clock;
    auto smallest = clock::duration::max();
    for (int i = 0; i < 5; ++i) {
        auto const start = clock::now();
        auto next = clock::now();
        while (next == start) next = clock::now();
        smallest = std::min(smallest, next - start);
    }
    return smallest;
}

/// Finds an iteration count while the body warms up. Run `iterations()` and report the time, for
/// as long as `settled()` is false.
class calibration {
public:
    /// A sample lasts 1,000 times `overhead`, the cost of timing nothing, and 1 to 100 ms. With
    /// `fixed`, it only warms up. A round with a large `budget` gets longer samples and warm-up.
    /// One that `is_brief` may have samples of half that, and has a quarter of the warm-up.
    calibration(seconds overhead, std::optional<std::uint64_t> fixed, seconds budget = {},
                bool is_brief = false)
        : target_{fixed ? seconds{0}
                        : std::clamp(std::max(overhead * 1000, budget / 800),
                                     seconds{is_brief ? 0.0005 : 0.001}, seconds{0.1})},
          warm_up_{std::max(seconds{0.02}, budget / 10) / (is_brief ? 4 : 1)},
          iterations_{fixed.value_or(1)} {}

    [[nodiscard]] std::uint64_t iterations() const { return iterations_; }

    /// `timed` is the sample's wall time, and `whole` that with its set-up and tear-down.
    void report(seconds timed, seconds whole) {
        spent_ += whole;
        cheapest_ = std::min(cheapest_, whole - timed);
        // A set-up that grows with the count could otherwise take minutes for each sample.
        bool const affordable = whole - timed - cheapest_ < seconds{0.05};
        if (timed < target_ && iterations_ < most_iterations && affordable) {
            double const growth = timed * 10 > target_ ? 1.2 * (target_ / timed) : 10;
            auto const grown = std::ceil(static_cast<double>(iterations_) * growth);
            iterations_ = std::min(static_cast<std::uint64_t>(grown), most_iterations);
            long_enough_ = 0;
        } else {
            // One long run may only have been preempted, or have set something up.
            settled_ = ++long_enough_ >= 2 && spent_ >= warm_up_;
        }
    }

    [[nodiscard]] bool settled() const { return settled_; }

private:
    static constexpr std::uint64_t most_iterations = 1'000'000'000;

    seconds target_;
    seconds warm_up_;
    seconds spent_{0};
    seconds cheapest_ = seconds::max();
    std::uint64_t iterations_;
    int long_enough_ = 0;
    bool settled_ = false;
};

inline constexpr std::uint64_t most_samples = 1000;
inline constexpr std::uint64_t usual_rounds = 10;
/// Two would say too little of the scatter to be worth splitting the samples.
inline constexpr std::uint64_t fewest_rounds = 3;

/// As many rounds as cost twice the budget, at `cost` each, or else one.
inline std::uint64_t affordable_rounds(seconds cost, seconds budget) {
    double const count = std::min(2 * budget / cost, static_cast<double>(usual_rounds));
    return count >= fewest_rounds ? static_cast<std::uint64_t>(count) : 1;
}

/// Whether to end one of `rounds`, which share `budget` and `most_samples`. A round takes 10
/// samples and an eighth of its share. More processes tell more than longer ones, so only a lone
/// round then goes on: until its median is known to 1%, and for 0.25 s, since a body that is steady
/// for a moment may still be warming up.
inline bool sampled_enough(std::vector<double> const& times, seconds spent, seconds budget,
                           std::uint64_t rounds) {
    if (times.empty()) return false;
    seconds const share = budget / static_cast<double>(rounds);
    // With three samples, one stall cannot be the median.
    if (spent >= share && (times.size() >= 3 || spent >= std::chrono::minutes{1})) return true;
    if (times.size() < 10) return false;
    if (times.size() >= most_samples / rounds) return true;
    if (rounds > 1) return spent >= share / 8;
    return spent >= std::max(share / 8, seconds{0.25}) && median_noise(times).value_or(1) <= 0.01;
}

} // namespace runsheet::detail
