#pragma once
// The machine and the build, as a result records them.
#include <runsheet/format/json.hpp>
#include <runsheet/format/json_object.hpp>
#include <runsheet/harness/build_info.hpp>
#include <runsheet/harness/options.hpp>
#include <runsheet/metrics/gpu_conditions.hpp>
#include <runsheet/record/file.hpp>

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

inline char const* build_type(build_info const& build) {
    return build.sanitized ? "sanitized" : build.optimized ? "optimized" : "debug";
}

/// `gpus` is a `GpuContext` as JSON, or empty. A build with no compiler is one that is not known.
inline json_object context_json(build_info const& build, std::string gpus, options const& flags) {
    static std::string const cpu = cpu_model();
    utsname system{};
    uname(&system);
    if (gpus.empty()) gpus = to_json(GpuContext{});
    json_object labels;
    for (auto const& [name, value] : flags.labels) labels.add(name, value);
    return json_object{}
        .add("host", std::string{system.nodename})
        .add("os", std::string{system.sysname} + ' ' + system.release + ' ' + system.machine)
        .add("cpu", unless_empty(cpu))
        .add("cpus", sysconf(_SC_NPROCESSORS_ONLN))
        .add_members(gpus.substr(1, gpus.size() - 2))
        .add("compiler", unless_empty(std::string{
                             build.compiler.substr(0, build.compiler.find_last_not_of(' ') + 1)}))
        .add("build_type", unless_empty(build.compiler.empty() ? "" : build_type(build)))
        .add("isolated", !flags.in_process)
        .add("labels", labels);
}

} // namespace runsheet::detail
