#pragma once
#include <runsheet/cuda/fold/range_table.hpp>
#include <runsheet/cuda/trace/nvtx.hpp>
#include <runsheet/cuda/trace/traced_part.hpp>
#include <runsheet/metrics/cuda_profile.hpp>
#include <runsheet/metrics/fold/window_totals.hpp>
#include <runsheet/record/events.hpp>

#include <chrono>
#include <string>
#include <vector>

namespace runsheet {

/// Gives GPU time by NVTX range, in `rows()` and in the event table `ranges`. Make it before the
/// program's first NVTX call; making it starts the driver.
class range_probe : public detail::traced_probe<detail::range_table> {
public:
    RangeProfile collect(sample_info& info) {
        rows_.clear();
        return from_window<RangeProfile>(info, [&](detail::closed_window const& window) {
            std::string why_not = why_unusable(window);
            if (why_not.empty()) {
                auto const profile = attribute(info, !why_incomplete(window).empty());
                if (!rows_.empty()) return profile;
                why_not = "no NVTX range was seen: none began inside the timed body, or NVTX was "
                          "first called before the probe was made";
            }
            info.explain_nulls(RangeProfile{}, why_not);
            return RangeProfile{};
        });
    }

    /// Of the last run. A range comes after the one around it.
    [[nodiscard]] std::vector<RangeEvent> const& rows() const { return rows_; }

private:
    /// A lost start or end would hand work to the wrong range, which is not a lower bound.
    [[nodiscard]] std::string why_unusable(detail::closed_window const& window) const {
        if (!why_unseen_.empty()) return why_unseen_;
        if (observer()->overflowed()) return detail::too_many_records;
        bool const usable = window.is_whole() && !window.records.work.of_all().none_timed();
        return usable ? "" : why_incomplete(window);
    }

    RangeProfile attribute(sample_info const& info, bool incomplete) {
        auto const found = observer()->attribute();
        rows_ = found.tree.rows();
        std::chrono::nanoseconds inside{};
        for (auto& row : rows_) {
            inside += row.own_time;
            row.incomplete = incomplete || found.unattributed.nanoseconds != 0;
            row.sample = info.sample;
            row.iterations = info.iterations;
        }
        detail::log_rows<"ranges">(rows_);
        return {inside, found.tree.outside().time(), found.unattributed.time()};
    }

    std::string why_unseen_ = detail::route_nvtx_to_cupti();
    std::vector<RangeEvent> rows_;
};

} // namespace runsheet
