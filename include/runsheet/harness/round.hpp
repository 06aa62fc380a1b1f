#pragma once
// What one process is told of its round. It answers with a `result`.

#include <runsheet/measure/sampling.hpp>
#include <runsheet/results/append.hpp>
#include <runsheet/results/result.hpp>

#include <boost/describe/class.hpp>
#include <chrono>
#include <cstdint>
#include <string>

namespace runsheet::detail {

/// The steady clock, which all processes of a machine share.
inline std::int64_t steady_nanoseconds() {
    return std::chrono::nanoseconds{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

/// What a round must know of those before it.
struct round_plan {
    std::string run{};
    std::int64_t attempt = 0;
    std::uint64_t index = 0;
    std::uint64_t rounds = 0; ///< In all. With 0, this is the first, and it decides.
    pass_list earlier{};
    std::int64_t launched = 0; ///< In `steady_nanoseconds`.
    /// A variant's larger budget buys more rounds of the usual length, and not longer ones.
    bool budget_buys_rounds = false;
    pass counts = pass::untraced; ///< Any other is a counting pass, to be taken in place of times.
    double iteration_time = 0;    ///< In seconds, as the round before that pass timed it.
    /// Another process took this round's untraced pass, and `path` is a file with its line.
    bool was_begun = false;
    /// That file, or the start of the names of those that Callgrind writes.
    std::string path{};
    /// What a round leaves here, the next may find. It need not exist, and empty stands for none.
    std::string lasting_folder{};
    /// The program called CUDA's runtime in vain before any benchmark.
    bool cuda_had_failed = false;
    bool is_for_ab = false;
    bool is_traced = false; ///< As a `round_request` says.
    int turns_fd = -1;      ///< Only its own process knows this.
    /// It is a turn in the process of the round before, whose body has had its first call and its
    /// warm-up. So many untimed calls bring back the caches that others have used since.
    std::optional<std::uint64_t> goes_on_after{};

    [[nodiscard]] bool is_counting() const { return counts != pass::untraced; }

    [[nodiscard]] seconds age() const {
        return std::chrono::nanoseconds{steady_nanoseconds() - launched};
    }
};
BOOST_DESCRIBE_STRUCT(round_plan, (),
                      (run, attempt, index, rounds, earlier, launched, budget_buys_rounds, counts,
                       iteration_time, was_begun, path, lasting_folder, cuda_had_failed))

/// For the next round of `so_far`, in a process that is about to start.
inline round_plan next_round(result const& so_far) {
    return {so_far.run,           attempt_number(so_far),
            so_far.rounds.size(), so_far.progress.planned_rounds,
            so_far.passes,        steady_nanoseconds()};
}

inline bool has_ended(result const& so_far) {
    return so_far.how != status::ok ||
           (!so_far.rounds.empty() && so_far.rounds.size() >= so_far.progress.planned_rounds);
}

/// From 0 to 1.
inline double share_done(result const& so_far) {
    if (has_ended(so_far)) return 1;
    return so_far.rounds.empty() ? 0
                                 : static_cast<double>(so_far.rounds.size()) /
                                       static_cast<double>(so_far.progress.planned_rounds);
}

} // namespace runsheet::detail
