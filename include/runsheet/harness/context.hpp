#pragma once
// The machine and the build, as a result records them.
#include <runsheet/format/json_object.hpp>
#include <runsheet/harness/build_info.hpp>
#include <runsheet/harness/options.hpp>
#include <runsheet/measure/driver.hpp>
#include <runsheet/record/file.hpp>

#include <array>
#include <optional>
#include <string>
#include <sys/utsname.h>
#include <system_error>
#include <unistd.h>

namespace runsheet::detail {

inline std::optional<std::string> unless_empty(std::string const& text) {
    return text.empty() ? std::nullopt : std::optional{text};
}

/// Empty where the system has no such file.
inline std::string system_file(std::string const& path) {
    try {
        return read_file(path);
    } catch (std::system_error const&) {
        return {};
    }
}

inline std::string cpu_model() {
    std::string const info = system_file("/proc/cpuinfo");
    auto const start = info.find(": ", info.find("model name"));
    if (start == std::string::npos) return {};
    return info.substr(start + 2, info.find('\n', start) - start - 2);
}

/// The GPUs on which this process has a primary context. It never starts CUDA to find out.
inline std::string gpus_in_use() {
    std::string names;
    if (driver_api const* const driver = loaded_driver()) {
        driver->for_each_active_device([&](int device) {
            std::array<char, 256> name{};
            if (driver->device_name(name.data(), name.size() - 1, device) != 0) return;
            names += (names.empty() ? "" : ", ") + std::string{name.data()};
        });
    }
    return names;
}

inline char const* build_type(build_info const& build) {
    return build.sanitized ? "sanitized" : build.optimized ? "optimized" : "debug";
}

inline json_object context_json(build_info const& build, std::string const& gpu,
                                options const& flags) {
    static std::string const cpu = cpu_model();
    utsname system{};
    uname(&system);
    json_object labels;
    for (auto const& [name, value] : flags.labels) labels.add(name, value);
    return json_object{}
        .add("host", std::string{system.nodename})
        .add("os", std::string{system.sysname} + ' ' + system.release + ' ' + system.machine)
        .add("cpu", unless_empty(cpu))
        .add("cpus", sysconf(_SC_NPROCESSORS_ONLN))
        .add("gpu", unless_empty(gpu))
        .add("compiler", build.compiler.substr(0, build.compiler.find_last_not_of(' ') + 1))
        .add("build_type", build_type(build))
        .add("isolated", !flags.in_process)
        .add("labels", labels);
}

} // namespace runsheet::detail
