#pragma once
#include <runsheet/cuda/nvml.hpp>
#include <runsheet/measure/probe.hpp>
#include <runsheet/metrics/gpu_conditions.hpp>

#include <algorithm>
#include <boost/describe/class.hpp>
#include <stdexcept>
#include <string>

namespace runsheet {

/// Marks a run that began or ended with a GPU throttled, through NVML.
class gpu_conditions_probe {
public:
    void prepare() {
        found_ = {};
        unavailable_ = detail::no_gpu_in_use;
        look();
    }
    static void start() {}
    void stop() { look(); }

    GpuConditions collect(sample_info& info) const {
        if (found_.gpu_throttled == true)
            info.warn(
                "a GPU was throttled for power or heat during some samples; see gpu_throttled");
        return found_or_explained<GpuConditions>(info);
    }

protected:
    template <schema Schema>
    Schema found_or_explained(sample_info& info) const {
        Schema const made{found_};
        info.explain_nulls(made, unavailable_);
        return made;
    }

private:
    void look() try {
        for (int const device : detail::devices_in_use()) {
            auto const& manager = detail::nvml::get();
            void* const gpu = manager.handle_of(device);
            found_.gpu_throttled = manager.is_throttled(gpu) || found_.gpu_throttled == true;
            std::uint32_t const clock = manager.megahertz(gpu, detail::nvml::sm);
            found_.gpu_sm_clock_mhz =
                std::min<std::uint32_t>(clock, found_.gpu_sm_clock_mhz.value_or(clock));
        }
    } catch (std::runtime_error const& error) {
        unavailable_ = error.what();
    }

    GpuConditions found_;
    std::string unavailable_ = "the probe has not run";
};

namespace detail {

struct TracedConditions {
    prefixed<"traced", GpuConditions> conditions;
};
BOOST_DESCRIBE_STRUCT(TracedConditions, (), (conditions))

/// The same for the samples that give GPU time.
class traced_conditions_probe : public gpu_conditions_probe {
public:
    static constexpr runsheet::pass pass = runsheet::pass::traced;

    TracedConditions collect(sample_info& info) const {
        auto const made = found_or_explained<TracedConditions>(info);
        if (made.conditions.gpu_throttled == true)
            info.warn("a GPU was throttled for power or heat during some traced samples; see "
                      "traced_gpu_throttled");
        return made;
    }
};

} // namespace detail
} // namespace runsheet
