#pragma once
// The parts of `runsheet doctor`. Each reports its checks as it makes them, so that a crash in
// NVIDIA's libraries loses none that came before.
#include "doctor_check.hpp"

#include <functional>
#include <string>

namespace runsheet::detail::doctor {

using reporter = std::function<void(DoctorCheck const&)>;

/// The system, its clock, and the CPU's counters and frequency. `sysfs` is usually /sys.
void check_host(reporter const& report, std::string const& sysfs);

/// The driver and CUPTI, then GPU time against kernels of known length, then hardware counters.
void check_gpu(reporter const& report);

} // namespace runsheet::detail::doctor
