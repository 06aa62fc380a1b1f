#pragma once
// Finds and opens the driver and CUPTI. Neither is ever closed.
#include <runsheet/cuda/driver/cupti_abi.hpp>
#include <runsheet/cuda/driver/errors.hpp>
#include <runsheet/measure/driver.hpp>
#include <runsheet/posix/environment.hpp>
#include <runsheet/posix/file.hpp>
#include <runsheet/schema/concat.hpp>

#include <array>
#include <cstdint>
#include <dlfcn.h>
#include <stdexcept>
#include <string>
#include <vector>

namespace runsheet::detail {

inline std::string last_dlerror() {
    char const* const text = dlerror();
    return text != nullptr ? text : "unknown error";
}

/// Where CUPTI may lie outside the loader's own path, best first. Each ends in `/`, but for the
/// first, which is empty and stands for that path.
inline std::vector<std::string> cupti_folders() {
    std::vector<std::string> folders{""};
    for (auto const& toolkit : {environment("CUDA_HOME"), std::string{"/usr/local/cuda"}}) {
        if (toolkit.empty()) continue;
        folders.insert(folders.end(),
                       {concat({toolkit, "/lib64/"}), concat({toolkit, "/extras/CUPTI/lib64/"})});
    }
    for (auto const& python : {environment("VIRTUAL_ENV"), environment("CONDA_PREFIX")}) {
        if (python.empty()) continue;
        folders.push_back(concat({python, "/lib/"}));
        for (char const* const package : {"cu13", "cuda_cupti"}) {
            auto const pattern =
                concat({python, "/lib/python3*/site-packages/nvidia/", package, "/lib"});
            for (auto const& path : matching_paths(pattern)) folders.push_back(concat({path, "/"}));
        }
    }
    return folders;
}

/// As in 13.0.
inline std::string cuda_version_text(int version) {
    return concat({version / 1000, ".", version % 1000 / 10});
}

inline void* open_cupti(int driver_version) {
    // An older CUPTI runs on a newer driver, but not the other way round.
    std::array<std::string, 2> sonames{"libcupti.so.13", "libcupti.so.12"};
    if (driver_version < 13000) std::swap(sonames[0], sonames[1]);

    // A copy that is loaded comes first: any other file would be a second CUPTI in the process.
    for (auto const& soname : sonames) {
        if (void* const library = dlopen(soname.c_str(), RTLD_LAZY | RTLD_NOLOAD)) return library;
    }
    if (auto const chosen = environment("RUNSHEET_CUPTI"); !chosen.empty()) {
        if (void* const library = dlopen(chosen.c_str(), RTLD_LAZY)) return library;
        fail<std::runtime_error>(
            {"cannot load RUNSHEET_CUPTI: ", last_dlerror(), "; correct or unset it"});
    }
    auto const folders = cupti_folders();
    for (auto const& soname : sonames) {
        for (auto const& folder : folders) {
            if (void* const library = dlopen((folder + soname).c_str(), RTLD_LAZY)) return library;
        }
    }
    throw std::runtime_error{"CUPTI 12 or 13 was not found; install the CUDA toolkit's CUPTI, or "
                             "set RUNSHEET_CUPTI to the path of libcupti.so"};
}

/// A CUPTI that has been opened, and where it was found.
struct cupti_library {
    cupti::api api;
    std::string path;
    int driver_version = 0;
    std::uint32_t version = 0;

    /// Throws the explanation of `result` unless it is success.
    void require(int result, char const* call) const {
        if (result == cupti::success) return;
        fail<std::runtime_error>({explain_cupti_error(result), " (", call, " returned ", result,
                                  "; driver for CUDA ", cuda_version_text(driver_version),
                                  ", CUPTI version ", version, " at ", path, ")"});
    }
};

/// It is under way while the driver runs an injected library, which must not start it again.
enum class driver_start : std::uint8_t { needed, under_way };

/// Returns the driver's CUDA version, such as 13000. Throws `std::runtime_error` with the reason.
inline int start_driver(driver_start start) {
    if (dlopen(driver_soname, RTLD_LAZY) == nullptr) {
        fail<std::runtime_error>({"no NVIDIA driver: ", last_dlerror()});
    }
    driver_api const* const driver = loaded_driver();
    if (driver == nullptr) throw std::runtime_error{"no NVIDIA driver"};
    if (int const code = start == driver_start::needed ? driver->init(0) : 0)
        throw std::runtime_error{explain_driver_error(code)};
    int driver_version = 0;
    driver->version(&driver_version);
    return driver_version;
}

/// Starts the driver, then loads CUPTI. Throws `std::runtime_error` with the reason if it cannot.
inline cupti_library load_cupti(driver_start start = driver_start::needed) {
    // With no working driver, some CUPTI releases crash even in cuptiGetVersion.
    int const driver_version = start_driver(start);
    void* const handle = open_cupti(driver_version);
    link_map const* map = nullptr;
    std::string const path =
        dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 ? map->l_name : "libcupti";
    // By its name, since CUPTI 13.2 crashes in its first call where the driver is too old.
    bool const is_13 = dlopen("libcupti.so.13", RTLD_LAZY | RTLD_NOLOAD) == handle;
    if (driver_version < (is_13 ? 13000 : 12000)) {
        fail<std::runtime_error>(
            {"the NVIDIA driver is too old: it is for CUDA ", cuda_version_text(driver_version),
             ", and ", path, " needs ",
             is_13 ? "13; update it, or name a CUPTI 12 in RUNSHEET_CUPTI" : "12; update it"});
    }
    auto const bind = [&] {
        try {
            return cupti::api{handle};
        } catch (std::runtime_error const& error) {
            fail<std::runtime_error>({path, " is not CUPTI 12 or 13: ", error.what()});
        }
    };
    cupti_library library{bind(), path, driver_version};
    library.require(library.api.version(&library.version), "cuptiGetVersion");
    if (library.version < 18 || library.version >= 140000) {
        fail<std::runtime_error>(
            {path, " is not CUPTI 12 or 13: its version is ", library.version});
    }
    return library;
}

} // namespace runsheet::detail
