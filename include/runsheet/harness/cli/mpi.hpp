#pragma once
// A rank of an MPI job cannot start copies of itself, and must call a collective as often as the
// rest.
#include <runsheet/harness/options.hpp>
#include <runsheet/posix/file.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/terminal/console.hpp>

#include <stdexcept>
#include <string>

#include <dlfcn.h>

namespace runsheet::detail {

/// By the environment as it was at the start, since MPI_Init adds to that of a program run alone.
inline bool is_mpi_rank() {
    auto* const ask = reinterpret_cast<int (*)(int*)>(dlsym(RTLD_DEFAULT, "MPI_Initialized"));
    int initialized = 0;
    if (ask == nullptr || ask(&initialized) != 0 || initialized == 0) return false;
    std::string const variables = '\0' + read_file("/proc/self/environ");
    for (std::string const name : {"PMI_RANK=", "PMIX_RANK=", "OMPI_COMM_WORLD_RANK="}) {
        if (variables.find('\0' + name) != std::string::npos) return true;
    }
    return false;
}

/// Throws where every experiment would fail, and warns where the ranks could fall out of step.
inline void check_flags_under_mpi(options const& flags) {
    bool const in_step = flags.repeat && flags.sampling.iterations && flags.no_resume;
    if ((flags.in_process && in_step) || !is_mpi_rank()) return;
    std::string const advice =
        "under MPI, give --in-process --no-resume --repeat N --iterations-per-run N, so that each "
        "rank starts no process and calls its body equally often";
    if (!flags.in_process) throw std::invalid_argument{advice};
    remark(concat({"warning: ", advice}));
}

} // namespace runsheet::detail
