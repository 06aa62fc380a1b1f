#pragma once
// Folds kernel records by name as they are decoded, so that memory does not grow with launches.
#include <runsheet/cuda/fold/records.hpp>
#include <runsheet/format/symbols.hpp>
#include <runsheet/metrics/kernel_sums.hpp>

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace runsheet::detail {

class kernel_table final : public record_observer {
public:
    void add(activity_record const& record) override {
        if (!record.is_kernel()) return;
        // A name's address can pass to another kernel when a module is reloaded, so the text
        // counts.
        auto const name = record.text_at(cupti::kernel_name_at);
        if (last_ == by_name_.end() || last_->first != name) {
            last_ = by_name_.find(name);
            if (last_ == by_name_.end()) last_ = by_name_.emplace(name, KernelEvent{}).first;
        }
        auto const sizes = record.at<std::array<std::uint32_t, 8>>(cupti::kernel_sizes_at);
        auto const time = record.nanoseconds();
        auto const span = time ? KernelEvent::span{static_cast<std::int64_t>(*time)} : std::nullopt;
        add_calls(last_->second, {.calls = 1,
                                  .total_time = span,
                                  .min_time = span,
                                  .max_time = span,
                                  .grid_x = sizes[0],
                                  .grid_y = sizes[1],
                                  .grid_z = sizes[2],
                                  .block_x = sizes[3],
                                  .block_y = sizes[4],
                                  .block_z = sizes[5],
                                  .registers = record.at<std::uint16_t>(cupti::kernel_registers_at),
                                  .static_shared = bytes{sizes[6]},
                                  .dynamic_shared = bytes{sizes[7]}});
    }

    /// The greatest total time comes first. Without `times_hold` they are null.
    [[nodiscard]] std::vector<KernelEvent> rows(bool times_hold, bool incomplete) const {
        std::vector<KernelEvent> all;
        for (auto const& [name, sums] : by_name_) {
            auto& row = all.emplace_back(sums);
            row.name = demangled(name);
            row.incomplete = incomplete;
            if (!times_hold) row.total_time = row.min_time = row.max_time = std::nullopt;
        }
        return merged_by_name(all);
    }

private:
    std::map<std::string, KernelEvent, std::less<>> by_name_;
    decltype(by_name_)::iterator last_ = by_name_.end();
};

} // namespace runsheet::detail
