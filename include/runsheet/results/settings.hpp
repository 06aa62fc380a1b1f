#pragma once
// The settings of this process and its machine that can move a number.
#include <runsheet/format/json_value.hpp>
#include <runsheet/format/lists.hpp>
#include <runsheet/format/parse_numbers.hpp>
#include <runsheet/format/take_until.hpp>
#include <runsheet/posix/cpus.hpp>
#include <runsheet/posix/environment.hpp>
#include <runsheet/posix/file.hpp>
#include <runsheet/posix/git.hpp>
#include <runsheet/schema/concat.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <system_error>

namespace runsheet::detail {

/// Empty where the system has no such file.
inline std::string system_file(std::string const& path) {
    try {
        return read_file(path);
    } catch (std::system_error const&) {
        return {};
    }
}

inline std::string first_word(std::string const& path) {
    std::string const text = system_file(path);
    return text.substr(0, text.find_first_of(" \n"));
}

/// Those that are set, of a fixed list. A pattern such as `TORCH*` could store a password.
inline by_name<std::string> known_variables() {
    constexpr std::array names{"OMP_NUM_THREADS",
                               "OMP_PROC_BIND",
                               "OMP_PLACES",
                               "OMP_WAIT_POLICY",
                               "OMP_SCHEDULE",
                               "OMP_DYNAMIC",
                               "GOMP_CPU_AFFINITY",
                               "KMP_AFFINITY",
                               "KMP_BLOCKTIME",
                               "MKL_NUM_THREADS",
                               "OPENBLAS_NUM_THREADS",
                               "ATEN_CPU_CAPABILITY",
                               "CUDA_LAUNCH_BLOCKING",
                               "CUDA_MODULE_LOADING",
                               "NVIDIA_TF32_OVERRIDE",
                               "PYTORCH_CUDA_ALLOC_CONF",
                               "PYTORCH_NO_CUDA_MEMORY_CACHING",
                               "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE",
                               "TORCH_COMPILE_DEBUG",
                               "TORCH_COMPILE_DISABLE",
                               "TORCH_LOGS",
                               "TORCHDYNAMO_DISABLE",
                               "TORCHDYNAMO_SUPPRESS_ERRORS",
                               "TORCHINDUCTOR_AUTOGRAD_CACHE",
                               "TORCHINDUCTOR_AUTOGRAD_REMOTE_CACHE",
                               "TORCHINDUCTOR_COMPILE_THREADS",
                               "TORCHINDUCTOR_CPP_WRAPPER",
                               "TORCHINDUCTOR_CUDAGRAPHS",
                               "TORCHINDUCTOR_FORCE_DISABLE_CACHES",
                               "TORCHINDUCTOR_FREEZING",
                               "TORCHINDUCTOR_FX_GRAPH_CACHE",
                               "TORCHINDUCTOR_FX_GRAPH_REMOTE_CACHE",
                               "TORCHINDUCTOR_MAX_AUTOTUNE"};
    by_name<std::string> set;
    for (char const* const name : names) {
        if (char const* const value = std::getenv(name)) set.emplace_back(name, value);
    }
    return set;
}

/// By the variables of GitHub, GitLab, Buildkite, CircleCI, Azure and Jenkins.
inline std::optional<std::string> commit_of_ci() {
    for (char const* const name : {"GITHUB_SHA", "CI_COMMIT_SHA", "BUILDKITE_COMMIT", "CIRCLE_SHA1",
                                   "BUILD_SOURCEVERSION", "GIT_COMMIT"}) {
        // Buildkite gives HEAD for a build that was started by hand.
        if (auto value = environment(name); !value.empty() && value != "HEAD") return value;
    }
    return std::nullopt;
}

/// That, or else the one that is checked out in the working directory.
inline std::optional<std::string> current_commit() {
    if (auto named = commit_of_ci()) return named;
    std::string const head = ask_git("rev-parse --quiet --verify HEAD");
    return head.empty() ? std::nullopt : std::optional{head.substr(0, head.find('\n'))};
}

/// How many CPUs this process may run on.
inline std::optional<std::int64_t> usable_cpus() {
    return cpu_mask::of_this_thread().with_openmp_places().count();
}

/// The tightest quota of a process's cgroup and those above it, in CPUs, and at most `cpus`.
/// `groups` is its /proc/PID/cgroup, of version 1 or 2. Empty if that names none.
inline std::optional<double> cpu_quota(std::string_view groups, std::string const& mount,
                                       double cpus) {
    if (groups.empty()) return std::nullopt;
    auto const tighten = [&](std::string const& quota, std::string const& period) {
        auto const time = parse_plain<double>(quota);
        if (time > 0) cpus = std::min(cpus, *time / parse_plain<double>(period).value_or(100'000));
    };
    while (!groups.empty()) {
        auto const line = take_until(groups, "\n");
        bool const is_second_version = line.starts_with("0::");
        if (!is_second_version && line.find(":cpu,") == line.npos &&
            line.find(":cpu:") == line.npos && line.find(",cpu:") == line.npos)
            continue;
        // A container may see its own group as the root, so the folders need not all exist.
        for (std::string path{line.substr(std::min(line.find('/'), line.size()))};;
             path.erase(path.rfind('/'))) {
            if (is_second_version) {
                std::string const both = system_file(concat({mount, path, "/cpu.max"}));
                auto const gap = both.find(' ');
                tighten(both.substr(0, gap), both.substr(gap + 1, both.find('\n') - gap - 1));
            } else {
                tighten(first_word(concat({mount, "/cpu", path, "/cpu.cfs_quota_us"})),
                        first_word(concat({mount, "/cpu", path, "/cpu.cfs_period_us"})));
            }
            if (path.empty()) break;
        }
    }
    return cpus;
}

/// Of all CPUs. A virtual machine mostly shows none.
inline std::set<std::string> frequency_governors(std::string const& sysfs) {
    std::set<std::string> governors;
    for (auto const& path :
         matching_paths(concat({sysfs, "/devices/system/cpu/cpu[0-9]*/cpufreq/scaling_governor"})))
        governors.insert(first_word(path));
    return governors;
}

} // namespace runsheet::detail
