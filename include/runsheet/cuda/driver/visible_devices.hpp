#pragma once
// `--device`: which GPUs CUDA will see.
#include <runsheet/format/parse_numbers.hpp>
#include <runsheet/measure/driver.hpp>
#include <runsheet/posix/environment.hpp>
#include <runsheet/posix/start.hpp>
#include <runsheet/schema/concat.hpp>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// Whether CUDA had started, and so read its variable, when this was first asked.
inline bool cuda_started_early() {
    static bool const started = [] {
        int count = 0;
        return loaded_driver() != nullptr && loaded_driver()->device_count(&count) == 0;
    }();
    return started;
}

/// Sets CUDA_VISIBLE_DEVICES. `chosen` are UUIDs, or numbers among the GPUs that were visible, so
/// that a job stays within those that its scheduler gave it.
inline void choose_devices(std::vector<std::string> const& chosen) {
    cuda_started_early();
    constexpr char const* visible = "CUDA_VISIBLE_DEVICES";
    // A child reads the flag again, and must not take its parent's choice for what was visible.
    constexpr char const* original = "RUNSHEET_VISIBLE_DEVICES";
    char const* const preset = std::getenv(visible);
    export_variable(original, preset != nullptr ? preset : "all", false);
    std::string const before = environment(original);
    std::vector<std::string> offered;
    for (std::size_t at = 0; at < before.size(); at += offered.back().size() + 1)
        offered.push_back(before.substr(at, before.find(',', at) - at));

    std::string list;
    std::set<std::string> seen;
    for (std::string device : chosen) {
        auto const number = parse_plain<std::size_t>(device);
        if (!number && !device.starts_with("GPU-") && !device.starts_with("MIG-"))
            throw std::invalid_argument{"it takes the numbers or UUIDs of GPUs"};
        if (before != "all" &&
            (number ? *number >= offered.size() : std::ranges::count(offered, device) == 0))
            fail<std::invalid_argument>(
                {device, " is not among the ", offered.size(), " in ", visible, "=", before});
        if (number) device = before != "all" ? offered[*number] : std::to_string(*number);
        if (!seen.insert(device).second) throw std::invalid_argument{"a GPU is named twice"};
        list += (list.empty() ? "" : ",") + device;
    }
    export_variable(visible, list, true);
}

/// Starts the driver, to see that it finds `count` GPUs. CUDA itself drops a wrong number silently.
inline void require_devices(std::size_t count, bool for_this_process) {
    if (cuda_started_early()) {
        if (!for_this_process) return;
        throw std::invalid_argument{"--device comes too late for --in-process, since the program "
                                    "has started CUDA; set CUDA_VISIBLE_DEVICES"};
    }
    int found = 0;
    if (dlopen(driver_soname, RTLD_LAZY) != nullptr && loaded_driver()->init(0) == 0)
        loaded_driver()->device_count(&found);
    if (std::cmp_equal(found, count)) return;
    fail<std::invalid_argument>(
        {"CUDA finds ", found, " of the ", count, " GPUs that --device names"});
}

} // namespace runsheet::detail
