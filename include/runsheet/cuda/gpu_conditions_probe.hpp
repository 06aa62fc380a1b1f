#pragma once
#include <runsheet/cuda/driver/nvml.hpp>
#include <runsheet/metrics/gpu_conditions.hpp>
#include <runsheet/results/pass.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/schema/sample_info.hpp>

#include <boost/describe/class.hpp>

#include <algorithm>
#include <stdexcept>
#include <string>

namespace runsheet {
namespace detail {

/// `Schema` holds `GpuConditions`, whose first key says whether a GPU was throttled.
template <schema Schema, pass Pass>
class conditions_probe {
public:
    static constexpr runsheet::pass pass = Pass;

    void prepare() {
        found_ = {};
        failure_.clear();
        look();
    }
    static void start() {}
    static void stop() {}

    /// It looks again here, since other probes may still be running at `stop`.
    Schema collect(sample_info& info) {
        look();
        bool const throttled = found_.gpu_throttled == true;
        if (throttled) {
            info.warn(concat(
                {"a GPU was throttled for power or heat, as ", keys<Schema>.front(),
                 " shows; a lower clock, set with nvidia-smi --lock-gpu-clocks, avoids that"}));
        }
        // A reading that failed may have been the one to show throttling, or the lowest clock.
        Schema const row{failure_.empty() ? found_
                         : throttled      ? GpuConditions{.gpu_throttled = true}
                                          : GpuConditions{}};
        info.explain_nulls(row, failure_.empty() ? no_gpu_in_use : failure_);
        return row;
    }

private:
    void look() try {
        for (int const device : devices_in_use()) {
            auto const& manager = nvml::get();
            void* const gpu = manager.handle_of(device);
            found_.gpu_throttled = manager.is_throttled(gpu) || found_.gpu_throttled == true;
            std::uint32_t const clock = manager.megahertz(gpu, nvml::sm);
            found_.gpu_sm_clock_mhz =
                std::min<std::uint32_t>(clock, found_.gpu_sm_clock_mhz.value_or(clock));
        }
    } catch (std::runtime_error const& error) {
        failure_ = error.what();
    }

    GpuConditions found_;
    std::string failure_ = "the probe has not run";
};

/// For the samples that give GPU time.
using traced_conditions_probe = conditions_probe<TracedConditions, pass::traced>;

} // namespace detail

/// Marks a run that began or ended with a GPU throttled, through NVML.
class gpu_conditions_probe : public detail::conditions_probe<GpuConditions, pass::untraced> {};

} // namespace runsheet
