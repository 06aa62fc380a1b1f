#pragma once
// From a window's records to its totals, with null for what the records cannot show.
#include <runsheet/metrics/cuda_profile.hpp>
#include <runsheet/metrics/fold/window.hpp>
#include <runsheet/metrics/times.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/schema/sample_info.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace runsheet::detail {

/// Why a window's figures are lower bounds; empty where they are not.
inline std::string why_incomplete(closed_window const& window) {
    auto const& [work, dropped, damage, had_buffers] = window.records;
    if (!window.clock_agrees) return clock_disagrees;
    if (damage != nullptr) return damage;
    if (dropped != 0) return "CUPTI dropped records";
    if (work.off_clock() != 0) return "records have times from another clock than the run's";
    if (work.of_all().untimed != 0) return "records have no usable timestamps";
    if (!work.graphs_may_hide_work()) return "";
    return "a CUDA graph has a node that CUPTI may not have traced in full, such as a while node";
}

inline CudaProfile to_profile(closed_window const& window, sample_info& info) {
    auto const& work = window.records.work;
    auto const all = work.of_all();
    bool const lost = window.lost_records();

    // A figure that nothing reached is 0 only if nothing can have been missed.
    auto const known = [&](work_total const& of) { return of.records != 0 || !lost; };
    auto const time = [&](work_total const& of, std::uint64_t nanoseconds) -> CudaProfile::time {
        if (!window.clock_agrees || of.none_timed() || !known(of)) return std::nullopt;
        return std::chrono::nanoseconds{static_cast<std::int64_t>(nanoseconds)};
    };
    auto const transfers = [&](gpu_work kind, CudaProfile::time& spent, CudaProfile::size& moved) {
        spent = time(work.of(kind), work.of(kind).nanoseconds);
        if (known(work.of(kind)) && !work.of(kind).lacks_sizes) moved = bytes{work.of(kind).bytes};
    };

    CudaProfile p;
    p.total_cuda_time = time(all, all.nanoseconds);
    if (p.total_cuda_time) p.per_iter_cuda_time = per_iteration_time(*p.total_cuda_time, info);
    if (auto const busy = work.busy()) {
        p.cuda_busy_time = time(all, *busy);
    } else {
        info.missing.emplace("cuda_busy_time_s", too_many_records);
    }
    p.cuda_span_time = time(all, work.span());
    auto const& kernels = work.of(gpu_work::kernel);
    p.cuda_kernel_time = time(kernels, kernels.nanoseconds);
    if (known(kernels)) p.cuda_kernels = kernels.records;
    transfers(gpu_work::h2d, p.cuda_copy_h2d_time, p.cuda_copy_h2d);
    transfers(gpu_work::d2h, p.cuda_copy_d2h_time, p.cuda_copy_d2h);
    transfers(gpu_work::d2d, p.cuda_copy_d2d_time, p.cuda_copy_d2d);
    transfers(gpu_work::peer, p.cuda_copy_peer_time, p.cuda_copy_peer);
    transfers(gpu_work::other_copy, p.cuda_copy_other_time, p.cuda_copy_other);
    transfers(gpu_work::memset, p.cuda_memset_time, p.cuda_memset);
    p.cuda_dropped_records = window.records.dropped;
    p.cuda_untimed_records = window.clock_agrees ? all.untimed : all.records;

    std::string const reason = why_incomplete(window);
    p.cuda_incomplete = !reason.empty();
    if (!reason.empty()) info.warn(concat({"GPU figures are incomplete: ", reason}));
    for (auto const& warning : window.warnings) info.warn(warning);
    info.explain_nulls(p, reason.empty() ? "the records do not give their sizes" : reason);
    return p;
}

} // namespace runsheet::detail
