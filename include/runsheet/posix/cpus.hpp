#pragma once
// The CPUs that a thread or a process may run on.
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <dlfcn.h>
#include <sched.h>

namespace runsheet::detail {

class cpu_mask {
public:
    static cpu_mask of_this_thread() noexcept {
        cpu_mask own;
        sched_getaffinity(0, sizeof own.sets_, own.sets_.data());
        return own;
    }

    /// As GNU's OpenMP loads, OMP_PROC_BIND has it bind the main thread to the first of its places,
    /// and the process still runs on them all. LLVM's and Intel's bind at their first call, which
    /// must not be this one.
    [[nodiscard]] cpu_mask with_openmp_places() const {
        auto* const places = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "omp_get_num_places"));
        auto* const size_of =
            reinterpret_cast<int (*)(int)>(dlsym(RTLD_DEFAULT, "omp_get_place_num_procs"));
        auto* const list =
            reinterpret_cast<void (*)(int, int*)>(dlsym(RTLD_DEFAULT, "omp_get_place_proc_ids"));
        cpu_mask all = *this;
        if (places == nullptr || dlsym(RTLD_DEFAULT, "__kmpc_fork_call") != nullptr) return all;
        for (int place = 0; place < places(); ++place) {
            std::vector<int> cpus(static_cast<std::size_t>(size_of(place)));
            list(place, cpus.data());
            for (int const cpu : cpus)
                CPU_SET_S(static_cast<std::size_t>(cpu), sizeof sets_, all.sets_.data());
        }
        return all;
    }

    /// Empty if the system did not say.
    [[nodiscard]] std::optional<std::int64_t> count() const {
        int const cpus = CPU_COUNT_S(sizeof sets_, sets_.data());
        return cpus == 0 ? std::nullopt : std::optional<std::int64_t>{cpus};
    }

    [[nodiscard]] std::vector<int> numbers() const {
        std::vector<int> all;
        for (std::size_t cpu = 0; cpu < 8 * sizeof sets_; ++cpu) {
            if (CPU_ISSET_S(cpu, sizeof sets_, sets_.data())) all.push_back(static_cast<int>(cpu));
        }
        return all;
    }

    /// Just that CPU. For one that this mask lacks, such as -1, it is this mask.
    [[nodiscard]] cpu_mask narrowed_to(int cpu) const {
        auto const number = static_cast<std::size_t>(cpu);
        if (cpu < 0 || !CPU_ISSET_S(number, sizeof sets_, sets_.data())) return *this;
        cpu_mask one;
        CPU_SET_S(number, sizeof sets_, one.sets_.data());
        return one;
    }

    void bind_this_thread() const { sched_setaffinity(0, sizeof sets_, sets_.data()); }

private:
    std::array<cpu_set_t, 8> sets_{}; ///< One holds only 1,024.
};

} // namespace runsheet::detail
