#pragma once
#include <runsheet/cuda/trace/traced_part.hpp>
#include <runsheet/metrics/cuda_profile.hpp>
#include <runsheet/metrics/fold/window_totals.hpp>
#include <runsheet/metrics/gpu_memory.hpp>

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

namespace runsheet {
namespace detail {

/// Keeps a window's allocations and frees of device memory.
class memory_log final : public record_observer {
public:
    [[nodiscard]] std::vector<std::uint32_t> kinds() const override { return {cupti::memory_kind}; }

    void add(activity_record const& record) override {
        if (record.kind() != cupti::memory_kind || overflowed()) return;
        auto const place = record.at(cupti::memory_place_at);
        auto const operation = record.at(cupti::memory_operation_at);
        if (place != cupti::device_memory && place != cupti::array_memory &&
            place != cupti::managed_memory)
            return;
        if (operation != cupti::allocates && operation != cupti::frees) return;
        changes_.push_back({record.time_at(cupti::memory_time_at),
                            record.at<std::uint64_t>(cupti::memory_address_at),
                            record.at<std::uint64_t>(cupti::memory_bytes_at),
                            operation == cupti::allocates});
    }

    [[nodiscard]] bool overflowed() const { return changes_.size() > most_records_kept; }

    /// Threads deliver their records apart, so the peak needs them back in order.
    GpuMemory replay() {
        std::ranges::sort(changes_, {}, [](change const& delta) {
            return std::pair{delta.time, delta.allocates};
        });
        std::unordered_multimap<std::uint64_t, std::uint64_t> live;
        std::uint64_t count = 0, allocated = 0, held = 0, most = 0;
        for (auto const& step : changes_) {
            if (step.allocates) {
                live.emplace(step.address, step.size);
                ++count;
                allocated += step.size;
                most = std::max(most, held += step.size);
            } else if (auto const freed = live.extract(step.address)) {
                held -= freed.mapped();
            }
        }
        return {{bytes{most}}, count, bytes{allocated}, bytes{held}};
    }

private:
    struct change {
        std::uint64_t time;
        std::uint64_t address;
        std::uint64_t size;
        bool allocates;
    };

    std::vector<change> changes_;
};

} // namespace detail

/// Fills `GpuMemory` from the allocations that reach the driver.
class gpu_memory_probe : public detail::traced_probe<detail::memory_log> {
public:
    GpuMemory collect(sample_info& info) {
        return from_window<GpuMemory>(info, [&](detail::closed_window const& window) {
            // One lost free would make the peak too high, and one lost allocation too low.
            if (window.is_whole() && !observer()->overflowed()) return observer()->replay();
            info.explain_nulls(GpuMemory{}, observer()->overflowed() ? detail::too_many_records
                                                                     : why_incomplete(window));
            return GpuMemory{};
        });
    }
};

} // namespace runsheet
