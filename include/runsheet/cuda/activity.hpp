#pragma once
// Decodes activity records and folds them into totals, keeping 16 bytes of each at most.
#include <runsheet/cuda/cupti_abi.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <map>
#include <optional>
#include <vector>

namespace runsheet::detail {

enum class gpu_work : std::uint8_t { kernel, h2d, d2h, d2d, peer, other_copy, memset };

struct work_total {
    std::uint64_t records = 0;
    std::uint64_t untimed = 0;
    std::uint64_t nanoseconds = 0;
    std::uint64_t bytes = 0;
};

/// Nanoseconds near 1.8e18, where a double would lose hundreds of them.
struct interval {
    std::uint64_t start;
    std::uint64_t end;
};

class activity {
public:
    /// The union needs every interval, so past `most_kept` of them it is given up.
    explicit activity(std::size_t most_kept) : room_{most_kept} {}

    /// A record whose times are absent, reversed or outside `plausible` is counted as untimed.
    void add(std::uint8_t const* record, interval plausible) {
        auto const kind = read<std::uint32_t>(record, cupti::kind_at);
        bool const kernel = kind == cupti::kernel_kind;
        gpu_work work = gpu_work::kernel;
        if (kind == cupti::copy_kind) {
            work = copy_work(record[cupti::direction_at]);
        } else if (kind == cupti::peer_copy_kind) {
            work = gpu_work::peer;
        } else if (kind == cupti::memset_kind) {
            work = gpu_work::memset;
        } else if (!kernel) {
            return; // Another client's kinds, such as API calls and markers, are not GPU work.
        }

        interval const time{read<std::uint64_t>(record, cupti::start_at),
                            read<std::uint64_t>(record, cupti::end_at)};
        auto& total = totals_[static_cast<std::size_t>(work)];
        if (plausible.start <= time.start && time.start <= time.end && time.end <= plausible.end) {
            keep(read<std::uint32_t>(record, kernel ? cupti::kernel_device_at : cupti::device_at),
                 time);
            total.nanoseconds += time.end - time.start;
        } else {
            ++total.untimed;
            if (time.start != 0 && time.start <= time.end) ++off_clock_;
        }
        ++total.records;
        if (!kernel) total.bytes += read<std::uint64_t>(record, cupti::bytes_at);
    }

    [[nodiscard]] work_total const& of(gpu_work work) const {
        return totals_[static_cast<std::size_t>(work)];
    }

    [[nodiscard]] work_total of_all() const {
        work_total all;
        for (auto const& each : totals_) {
            all = {all.records + each.records, all.untimed + each.untimed,
                   all.nanoseconds + each.nanoseconds, all.bytes + each.bytes};
        }
        return all;
    }

    /// The untimed records that did have times, but not of this window.
    [[nodiscard]] std::uint64_t off_clock() const { return off_clock_; }

    [[nodiscard]] std::uint64_t span() const {
        return extent_.end == 0 ? 0 : extent_.end - extent_.start;
    }

    /// The union of the intervals on each device, summed over devices.
    [[nodiscard]] std::optional<std::uint64_t> busy() {
        if (overflowed_) return std::nullopt;
        std::uint64_t total = 0;
        for (auto& [device, times] : devices_) {
            auto const earlier = [](interval a, interval b) { return a.start < b.start; };
            if (!std::is_sorted(times.begin(), times.end(), earlier)) {
                std::sort(times.begin(), times.end(), earlier);
            }
            std::uint64_t covered_until = 0;
            for (auto const [start, end] : times) {
                if (end > covered_until) total += end - std::max(start, covered_until);
                covered_until = std::max(covered_until, end);
            }
        }
        return total;
    }

private:
    template <class T>
    static T read(std::uint8_t const* record, std::size_t offset) {
        T value{};
        std::memcpy(&value, record + offset, sizeof value);
        return value;
    }

    static gpu_work copy_work(std::uint8_t direction) {
        switch (direction) {
        case cupti::host_to_device:
        case cupti::host_to_array: return gpu_work::h2d;
        case cupti::device_to_host:
        case cupti::array_to_host: return gpu_work::d2h;
        case cupti::device_to_device:
        case cupti::device_to_array:
        case cupti::array_to_device:
        case cupti::array_to_array: return gpu_work::d2d;
        case cupti::peer_to_peer: return gpu_work::peer;
        default: return gpu_work::other_copy;
        }
    }

    void keep(std::uint32_t device, interval time) {
        if (room_ != 0) {
            devices_[device].push_back(time);
            --room_;
        } else {
            overflowed_ = true;
        }
        extent_ = {std::min(extent_.start, time.start), std::max(extent_.end, time.end)};
    }

    std::array<work_total, static_cast<std::size_t>(gpu_work::memset) + 1> totals_{};
    std::map<std::uint32_t, std::vector<interval>> devices_;
    interval extent_{std::numeric_limits<std::uint64_t>::max(), 0};
    std::uint64_t off_clock_ = 0;
    std::size_t room_;
    bool overflowed_ = false;
};

} // namespace runsheet::detail
