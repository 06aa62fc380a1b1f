#pragma once
// The two probes that every timed run has.
#include <runsheet/measure/sample_info.hpp>
#include <runsheet/metrics/times.hpp>
#include <runsheet/record/process_wide.hpp>

#include <atomic>
#include <chrono>
#include <ctime>
#include <string>

namespace runsheet::detail {

/// Set by the CUPTI runtime, and never cleared: disabling CUPTI does not detach it.
struct cupti_attachment {
    static std::string shared_name() { return "CUPTI attachment"; }
    std::atomic<bool> attached{false};
};

inline bool cupti_has_attached() { return process_wide<cupti_attachment>().attached; }

inline std::chrono::duration<double> per_iteration_time(std::chrono::nanoseconds total,
                                                        sample_info const& info) {
    return std::chrono::duration<double>{static_cast<double>(total.count()) /
                                         (1e9 * static_cast<double>(info.iterations))};
}

class wall_probe {
public:
    void start() { start_ = std::chrono::steady_clock::now(); }
    void stop() { stop_ = std::chrono::steady_clock::now(); }

    WallTime collect(sample_info& info) const {
        if (cupti_has_attached()) {
            info.after_cupti = true;
            info.warn(
                "wall and CPU times were taken after CUPTI attached, which slows each launch");
        }
        return {stop_ - start_, per_iteration_time(stop_ - start_, info)};
    }

private:
    std::chrono::steady_clock::time_point start_, stop_;
};

class cpu_probe {
public:
    void start() { start_ = now(); }
    void stop() { stop_ = now(); }

    [[nodiscard]] CpuTime collect(sample_info const& info) const {
        return {stop_ - start_, per_iteration_time(stop_ - start_, info)};
    }

private:
    static std::chrono::nanoseconds now() {
        timespec used{};
        clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
        return std::chrono::seconds{used.tv_sec} + std::chrono::nanoseconds{used.tv_nsec};
    }

    std::chrono::nanoseconds start_{}, stop_{};
};

} // namespace runsheet::detail
