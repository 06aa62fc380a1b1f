#pragma once

// How much of a round's wall time was a wait for a CPU that another program held.

#include <runsheet/results/result.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>

namespace runsheet::detail {

inline constexpr char const* total_cpu_key = "total_cpu_time_s";

/// A wait is surely another program's doing while no thread of this one ran. Beyond that it may be,
/// as far as this program left any CPU unused. A GPU works on while its host waits, so there no
/// wait is sure to have cost any time.
class round_waiting {
public:
    /// For the untraced samples from `begin` up to `end`, which waited for that share of their
    /// time.
    round_waiting(result const& of, double share, std::size_t begin, std::size_t end)
        : wall_{of.find(total_wall_key)}, cpu_{of.find(total_cpu_key)} {
        if (!(share > 0)) return;
        double wall = 0, cpu = 0, idle = 0;
        for (; begin < end; ++begin) {
            wall += seconds_in(wall_, begin);
            cpu += seconds_in(cpu_, begin);
            idle += idle_in(begin);
        }
        if (wall <= 0) return;
        double const waited = std::min(share, 0.99) * wall;
        double const sure = is_null(value_in(of.context, "gpu")) ? std::min(waited, idle) : 0;
        double const cpus = number_of(value_in(of.context, "usable_cpus")).value_or(1e6);
        double const possible = std::clamp(cpus * wall - cpu, sure, waited);
        share_of_idle_ = idle > 0 ? sure / idle : 0;
        in_all_ = possible / wall;
        left_in_ = (possible - sure) / (wall - sure);
    }

    /// The share of a sample's wall time that is left without the sure wait.
    [[nodiscard]] double own_share(std::size_t sample) const {
        double const wall = seconds_in(wall_, sample);
        return wall > 0 ? 1 - share_of_idle_ * idle_in(sample) / wall : 1;
    }

    /// The share of the wall time that may be such a wait.
    [[nodiscard]] double in_all() const { return in_all_; }
    /// The same of what is left without the sure wait.
    [[nodiscard]] double left_in() const { return left_in_; }

private:
    static double seconds_in(metric const* clock, std::size_t sample) {
        return clock != nullptr ? clock->number(sample).value_or(0) : 0;
    }

    [[nodiscard]] double idle_in(std::size_t sample) const {
        return std::max(seconds_in(wall_, sample) - seconds_in(cpu_, sample), 0.0);
    }

    metric const* wall_;
    metric const* cpu_;
    double share_of_idle_ = 0;
    double in_all_ = 0;
    double left_in_ = 0;
};

} // namespace runsheet::detail
