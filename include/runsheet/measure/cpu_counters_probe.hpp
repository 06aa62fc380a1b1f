#pragma once
#include <runsheet/measure/perf_counter.hpp>
#include <runsheet/measure/probe.hpp>
#include <runsheet/metrics/cpu_counters.hpp>
#include <runsheet/schema/if_used.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace runsheet {

/// Fills `CpuCounters` through `perf_event_open`. A counter that the kernel refuses is null.
class cpu_counters_probe {
public:
    static constexpr runsheet::pass pass = runsheet::pass::counters;

    template <class = detail::if_used>
    void prepare() {
        // In the order of CpuCounters' members.
        constexpr std::array<std::uint64_t, count> events{
            PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CACHE_MISSES,
            PERF_COUNT_HW_BRANCH_MISSES};
        static auto const pmus = detail::core_pmus();
        for (std::size_t i = 0; i < count; ++i)
            counters_[i].open(PERF_TYPE_HARDWARE, events[i], pmus);
    }

    void start() const {
        for (auto const& counter : counters_) counter.enable();
    }

    template <class = detail::if_used>
    void stop() {
        for (auto const& counter : counters_) counter.disable();
        counts_ = {counters_[0].take(), counters_[1].take(), counters_[2].take(),
                   counters_[3].take()};
    }

    template <std::same_as<sample_info> Info>
    CpuCounters collect(Info& info) const {
        constexpr auto const& names = keys<detail::only_with<Info, CpuCounters>>;
        static_assert(names.size() == count);
        for (std::size_t i = 0; i < count; ++i) {
            auto const& reason = counters_[i].why_missing();
            if (!reason.empty()) info.missing.emplace(names[i], reason);
        }
        return counts_;
    }

private:
    static constexpr std::size_t count = 4;
    std::array<detail::perf_counter, count> counters_;
    CpuCounters counts_;
};

} // namespace runsheet
