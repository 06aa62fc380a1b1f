#pragma once
#include <runsheet/measure/device_sync.hpp>
#include <runsheet/measure/probe.hpp>

#include <cstddef>
#include <span>

namespace runsheet::detail {

/// Prepare, sync, start, work, sync, stop. Probes start in order and stop in reverse, so the last
/// is the innermost. Whatever throws, every probe that started is stopped, and the first exception
/// is the one that leaves.
template <class Work>
void run_probed(std::span<probe_switch* const> probes, Work&& work) {
    for (auto* const each : probes) each->prepare();
    sync_devices();
    std::size_t running = 0;
    try {
        for (; running != probes.size(); ++running) probes[running]->start();
        work();
        sync_devices();
        while (running != 0) probes[--running]->stop();
    } catch (...) {
        auto const quietly = [](auto step) {
            try {
                step();
            } catch (...) { // NOLINT(bugprone-empty-catch): the first exception is the cause
            }
        };
        quietly(sync_devices);
        while (running != 0) quietly([&] { probes[--running]->stop(); });
        throw;
    }
}

} // namespace runsheet::detail
