#pragma once
#include <runsheet/cuda/fold/kernel_table.hpp>
#include <runsheet/cuda/trace/traced_part.hpp>
#include <runsheet/metrics/fold/window_totals.hpp>
#include <runsheet/record/events.hpp>

#include <vector>

namespace runsheet {

/// Gives GPU time by kernel, in `rows()` and in the event table `kernels`.
class kernel_probe : public detail::traced_probe<detail::kernel_table> {
public:
    KernelProfile collect(sample_info& info) {
        rows_.clear();
        return from_window<KernelProfile>(info, [&](detail::closed_window const& window) {
            std::string const reason = why_incomplete(window);
            rows_ = observer()->rows(window.clock_agrees, !reason.empty());
            for (auto& row : rows_) {
                row.sample = info.sample;
                row.iterations = info.iterations;
            }
            detail::log_rows<"kernels">(rows_);
            auto profile = detail::profile_of(rows_, !reason.empty());
            info.explain_nulls(profile, reason.empty() ? detail::never_recorded : reason);
            return profile;
        });
    }

    /// Of the last run, with the greatest total time first.
    [[nodiscard]] std::vector<KernelEvent> const& rows() const { return rows_; }

private:
    std::vector<KernelEvent> rows_;
};

} // namespace runsheet
