#pragma once
// Launches kernels of known length on the first GPU, with no compiler and no CUDA runtime.
#include "launch_api.hpp"

#include <runsheet/cuda/driver/devices.hpp>
#include <runsheet/cuda/fold/records.hpp>
#include <runsheet/measure/device_sync.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

/// The build makes this from spin.ptx. A zero byte follows it.
extern std::string_view const spin_ptx;

namespace runsheet::detail::doctor {

/// Launches kernels that spin for a known time, through the driver alone.
/// Every failure is a `std::runtime_error`. What it makes lasts as long as the context.
class spinner {
public:
    spinner() {
        void* module = nullptr;
        require_driver(api_.load_module(&module, spin_ptx.data()), "compile the test kernel");
        require_driver(api_.find_kernel(&kernel_, module, "logged_spin"), "find the test kernel");
        for (auto& stream : streams_)
            require_driver(api_.make_stream(&stream, non_blocking_stream), "create a stream");
        require_driver(more_of_driver().allocate(&log_, sizeof(log)), "allocate GPU memory");
        clear_log();
    }

    /// On stream 0 or 1.
    void launch(std::chrono::nanoseconds length, std::size_t stream = 0) {
        auto count = static_cast<std::uint64_t>(length.count());
        std::array<void*, 2> arguments{&count, &log_};
        require_driver(api_.launch(kernel_, 1, 1, 1, 1, 1, 1, 0, streams_.at(stream),
                                   arguments.data(), nullptr),
                       "launch the test kernel");
    }

    [[nodiscard]] void* make_graph(int kernels, std::chrono::nanoseconds length) {
        void* captured = nullptr;
        void* graph = nullptr;
        require_driver(api_.begin_capture(streams_[0], global_capture), "capture a graph");
        for (int i = 0; i < kernels; ++i) launch(length);
        require_driver(api_.end_capture(streams_[0], &captured), "capture a graph");
        require_driver(api_.instantiate(&graph, captured, 0), "instantiate a graph");
        return graph;
    }

    void launch_graph(void* graph) {
        require_driver(api_.launch_graph(graph, streams_[0]), "launch a graph");
    }

    /// When each kernel since the last call ran, by the GPU's own clock. There is room for 63.
    std::vector<interval> take_log() {
        sync_devices();
        log copy{};
        require_driver(api_.copy_to_host(&copy, log_, sizeof copy), "read the kernels' times");
        clear_log();
        return {copy.entries.begin(),
                copy.entries.begin() + std::min(copy.count, copy.entries.size())};
    }

private:
    /// As spin.ptx writes it.
    struct log {
        std::uint64_t count;
        std::uint64_t spare;
        std::array<interval, 63> entries;
    };

    static int first_device() {
        int device = 0;
        require_driver(loaded_driver()->device_at(&device, 0), "find the first GPU");
        return device;
    }

    void clear_log() const {
        require_driver(more_of_driver().fill(log_, 0, sizeof(log)), "clear GPU memory");
        sync_devices();
    }

    launch_api api_{loaded_driver()->library};
    device_context context_{first_device()};
    current_context current_{context_};
    void* kernel_ = nullptr;
    std::array<void*, 2> streams_{};
    std::uint64_t log_ = 0;
};

} // namespace runsheet::detail::doctor
