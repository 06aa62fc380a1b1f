#pragma once
// How `benchmarks/dynamo` was run, which its CSV says only by its name.
#include <string>

namespace runsheet::detail::analyzer::pytorch {

/// Each is empty where it is not known.
struct settings {
    std::string suite{};
    std::string backend{};
    std::string mode{}; ///< `inference` or `training`.
    std::string dtype{};
    std::string device{};
    std::string hardware{}; ///< Such as `h100` or `aarch64`.
    /// It is BACKEND_SUITE_DTYPE_MODE_DEVICE_TARGET, as in PyTorch's CI. BACKEND then covers the
    /// flags too, as in `inductor_with_cudagraphs`, and times are taken with cold caches.
    bool is_of_dashboard = false;
};

/// Only the words that PyTorch uses count, so `old_inductor.csv` says what `inductor.csv` does.
settings settings_in(std::string const& path);

/// The name that PyTorch's CI would give the CSV. Its dashboard takes the backend from that.
std::string dashboard_name(settings const& of, bool is_accuracy);

} // namespace runsheet::detail::analyzer::pytorch
