#pragma once
#include <runsheet/cuda/records.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace runsheet::detail {

/// The time that intervals cover together. It is summed as they come, and they are kept, at 16
/// bytes each, in case one comes out of order.
class interval_union {
public:
    void add(interval time) {
        if (blocks_.empty() || blocks_.back().size() == block_size) [[unlikely]]
            grow();
        blocks_.back().push_back(time);
        in_order_ = in_order_ && time.start >= last_start_;
        last_start_ = time.start;
        sweep_.add(time);
    }

    [[nodiscard]] std::uint64_t length() const {
        if (in_order_) return sweep_.covered;
        std::vector<interval> all;
        all.reserve(blocks_.size() * block_size);
        for (auto const& each : blocks_) all.insert(all.end(), each.begin(), each.end());
        std::sort(all.begin(), all.end(), [](interval a, interval b) { return a.start < b.start; });
        sweep again;
        for (auto const each : all) again.add(each);
        return again.covered;
    }

private:
    static constexpr std::size_t block_size = 1024;

    struct sweep {
        std::uint64_t covered = 0;
        std::uint64_t until = 0;

        void add(interval time) {
            covered += std::max(time.end, until) - std::max(time.start, until);
            until = std::max(until, time.end);
        }
    };

    [[gnu::noinline]] void grow() { blocks_.emplace_back().reserve(block_size); }

    std::vector<std::vector<interval>> blocks_; // One vector would hold thrice as much as it grew.
    sweep sweep_;
    std::uint64_t last_start_ = 0;
    bool in_order_ = true;
};

} // namespace runsheet::detail
