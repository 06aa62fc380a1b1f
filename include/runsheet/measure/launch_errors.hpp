#pragma once
// A launch that CUDA's runtime refuses, as for too large a block, never reaches the GPU, so no sync
// reports it. Only the runtime's last error does, which is kept for each thread.
#include <runsheet/measure/driver.hpp>
#include <runsheet/schema/concat.hpp>

#include <stdexcept>
#include <string>

#include <dlfcn.h>

namespace runsheet::detail {

// The runtime is usually linked statically, where dlsym cannot see it. Without one these are null.
[[gnu::weakref("cudaPeekAtLastError")]] static int linked_peek();
[[gnu::weakref("cudaGetLastError")]] static int linked_take();
[[gnu::weakref("cudaGetErrorString")]] static char const* linked_text(int);

/// The function as it was linked, or else as a library has brought it since, as PyTorch's does.
template <class Function>
Function* runtime_function(Function* linked, char const* name) {
    return linked != nullptr ? linked : reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

/// Null where the process has no runtime. The two that follow need one.
inline auto* cuda_error_peeker() { return runtime_function(&linked_peek, "cudaPeekAtLastError"); }

inline int take_cuda_error() { return runtime_function(&linked_take, "cudaGetLastError")(); }

inline std::string describe_cuda_error(int code) {
    return concat({"CUDA error ", code, " (",
                   runtime_function(&linked_text, "cudaGetErrorString")(code), ")"});
}

inline bool driver_has_started() {
    void* context = nullptr;
    return loaded_driver() != nullptr && loaded_driver()->current_context(&context) == 0;
}

/// The error that this thread has left unchecked, or 0. Asking would start the driver, so this is
/// also 0 until the program has started it.
inline int unchecked_cuda_error() {
    auto* const peek = driver_has_started() ? cuda_error_peeker() : nullptr;
    int const code = peek != nullptr ? peek() : 0;
    // These are answers to questions, which programs do not take for failures.
    constexpr int not_ready = 600, peer_already_enabled = 704;
    return code == not_ready || code == peer_already_enabled ? 0 : code;
}

/// Throws, and clears the error, if it is no longer the `earlier` one.
inline void require_no_new_cuda_error(int earlier) {
    int const code = unchecked_cuda_error();
    if (code == 0 || code == earlier) return;
    take_cuda_error();
    fail<std::runtime_error>(
        {"the body left ", describe_cuda_error(code),
         " unchecked, so its time would be that of a failed call; mend that call, "
         "or clear the error with cudaGetLastError if it is meant to fail"});
}

inline std::string earlier_cuda_error_warning(int code) {
    return concat({describe_cuda_error(code), " was left unchecked before the body ran"});
}

} // namespace runsheet::detail
