#pragma once
// A CUDA runtime that cannot start, as where there is no GPU, fails every call at once. A body that
// does not check its launches then looks very fast.
#include <runsheet/measure/launch_errors.hpp>
#include <runsheet/posix/file.hpp>
#include <runsheet/suite/definition.hpp>

#include <optional>
#include <string>
#include <string_view>

#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace runsheet::detail {

/// Any question to the runtime starts it, and with it the driver. So a forked child asks, which may
/// open no file and so reaches no GPU. A runtime's first call goes to the loader for the driver,
/// and that replaces the loader's last error.
inline bool runtime_was_called(int (*peek)()) {
    constexpr char const* absent = "runsheet_has_no_such_symbol";
    pid_t const child = fork();
    if (child == 0) {
        rlimit const no_files{};
        setrlimit(RLIMIT_NOFILE, &no_files);
        alarm(10);
        [[maybe_unused]] void const* const none = dlsym(RTLD_DEFAULT, absent);
        peek();
        char const* const error = dlerror();
        _exit(error != nullptr && std::string_view{error}.find(absent) != std::string_view::npos
                  ? 0
                  : 1);
    }
    int status = -1;
    if (child > 0) uninterrupted([&] { return waitpid(child, &status, 0); });
    return status == 0;
}

/// Why the runtime could not start, if the program has called it. This starts nothing.
inline std::optional<std::string> cuda_start_failure(benchmark_definition const& of) {
    auto* const peek = of.raises_cuda_errors ? nullptr : cuda_error_peeker();
    if (peek == nullptr || !(driver_has_started() || runtime_was_called(peek))) return std::nullopt;
    take_cuda_error(); // This clears any error but that of the start.
    int const code = peek();
    if (code == 0) return std::nullopt;
    // Without a driver, the runtime says that the driver is too old.
    dlerror();
    bool const has_driver =
        dlopen(driver_soname, RTLD_LAZY | RTLD_NOLOAD) != nullptr || dlerror() == nullptr;
    return has_driver ? describe_cuda_error(code) : "there is no NVIDIA driver";
}

} // namespace runsheet::detail
