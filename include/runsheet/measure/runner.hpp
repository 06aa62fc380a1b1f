#pragma once
// Takes one sample: the fixed order of the probes, the device sync and the body.
#include <runsheet/measure/device_sync.hpp>
#include <runsheet/measure/launch_errors.hpp>
#include <runsheet/measure/probe.hpp>

#include <cstddef>
#include <span>

namespace runsheet::detail {

/// The two halves of a sample, for a caller whose work is not one call. Probes start in order and
/// stop in reverse, so the last is the innermost.
class probed_sample {
public:
    explicit probed_sample(std::span<probe_switch* const> probes) : probes_{probes} {
        for (auto* const source : probes_) source->prepare();
        sync_devices();
        earlier_error_ = unchecked_cuda_error();
    }
    probed_sample(probed_sample const&) = delete;
    probed_sample& operator=(probed_sample const&) = delete;

    /// Stops every probe that still runs. What made it end early is the cause, and not their
    /// errors.
    ~probed_sample() {
        if (is_done_) return;
        auto const quietly = [](auto step) {
            try {
                step();
            } catch (...) { // NOLINT(bugprone-empty-catch)
            }
        };
        quietly(sync_devices);
        while (running_ != 0) quietly([&] { probes_[--running_]->stop(); });
    }

    void start() {
        for (; running_ != probes_.size(); ++running_) probes_[running_]->start();
    }

    /// Throws for GPU work that failed, or that was refused at its launch.
    void stop() {
        sync_devices();
        while (running_ != 0) probes_[--running_]->stop();
        is_done_ = true;
        require_no_new_cuda_error(earlier_error_);
    }

private:
    std::span<probe_switch* const> probes_;
    int earlier_error_ = 0;
    std::size_t running_ = 0;
    bool is_done_ = false;
};

/// Prepare, sync, start, work, sync, stop. Whatever throws, every probe that started is stopped,
/// and the first exception is the one that leaves.
template <class Work>
void run_probed(std::span<probe_switch* const> probes, Work&& work) {
    probed_sample sample{probes};
    sample.start();
    work();
    sample.stop();
}

} // namespace runsheet::detail
