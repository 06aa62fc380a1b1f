#pragma once
// Finds out what a result's context says.
#include <runsheet/metrics/gpu_conditions.hpp>
#include <runsheet/posix/file.hpp>
#include <runsheet/results/append.hpp>
#include <runsheet/results/build_info.hpp>
#include <runsheet/results/context.hpp>
#include <runsheet/results/json_view.hpp>
#include <runsheet/results/read_line.hpp>
#include <runsheet/results/settings.hpp>

#include <algorithm>
#include <optional>
#include <string>

#include <sys/utsname.h>
#include <unistd.h>

namespace runsheet::detail {

/// On AArch64, Linux gives only the numbers of the maker and of the design.
inline std::string cpu_model(std::string const& info = system_file("/proc/cpuinfo")) {
    auto const value_of = [&](char const* name) {
        auto const start = info.find(": ", info.find(name));
        if (start == std::string::npos) return std::string{};
        return info.substr(start + 2, info.find('\n', start) - start - 2);
    };
    std::string const name = value_of("model name"), part = value_of("CPU part");
    return name.empty() && !part.empty()
               ? concat({"implementer ", value_of("CPU implementer"), ", part ", part})
               : name;
}

inline std::optional<double> own_cpu_quota() {
    return cpu_quota(system_file("/proc/self/cgroup"), "/sys/fs/cgroup",
                     static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN)));
}

inline char const* build_type(build_info const& build) {
    return build.sanitized ? "sanitized" : build.optimized ? "optimized" : "debug";
}

/// Adds the members of a described struct. One that is null leaves the value that the context has.
template <described_struct Part>
void add_to_context(result& of, Part const& part) {
    entries all;
    read_into(all, json_view{json_of(part)});
    for (auto& one : all) {
        if (is_null(one.value)) one.value = value_in(of.context, one.name);
    }
    for (auto& one : of.context) {
        if (std::ranges::count(all, one.name, &entry::name) == 0) all.push_back(std::move(one));
    }
    of.context = std::move(all);
}

/// A round that used no GPU leaves those of the others.
inline void note_gpus(result& round, GpuContext const& gpus) {
    if (gpus.gpu) add_to_context(round, gpus);
}

/// Says where a result was taken. A build with no compiler is one that is not known. The labels of
/// the run come before its own, and in place of those of the same name.
inline void describe_context(result& of, build_info const& build, bool isolated,
                             output_options const& flags,
                             std::optional<std::string> const& commit) {
    static std::string const cpu = cpu_model();
    static std::string const governors = joined(frequency_governors("/sys"));
    static long const cpus = sysconf(_SC_NPROCESSORS_ONLN);
    static auto const quota = own_cpu_quota();
    utsname system{};
    uname(&system);
    result_context found;
    found.host = system.nodename;
    found.os = concat({system.sysname, " ", system.release, " ", system.machine});
    if (!cpu.empty()) found.cpu = cpu;
    found.cpus = cpus;
    found.usable_cpus = usable_cpus();
    found.cpu_quota = quota;
    if (!governors.empty()) found.governor = governors;
    if (!build.compiler.empty()) {
        found.compiler.emplace(build.compiler.substr(0, build.compiler.find_last_not_of(' ') + 1));
        found.build_type = build_type(build);
    }
    found.isolated = isolated;
    found.commit = commit;
    found.environment = known_variables();
    add_to_context(of, found);

    entries labels;
    for (auto const& [name, value] : flags.labels) labels.push_back({name, value});
    for (auto& own : of.labels) {
        if (!flags.labels.contains(own.name)) labels.push_back(std::move(own));
    }
    of.labels = std::move(labels);
}

} // namespace runsheet::detail
