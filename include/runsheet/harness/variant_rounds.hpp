#pragma once
// Starts one round of each of some variants, so that they take turns by sample.
#include <runsheet/harness/isolation.hpp>
#include <runsheet/posix/work_folder.hpp>
#include <runsheet/turns/company.hpp>
#include <runsheet/turns/umpire.hpp>

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace runsheet::detail {

/// One experiment's round, before and after its first process.
struct begun_round {
    experiment const* which;
    round_plan plan;
    std::optional<result> taken{}; ///< Empty if a signal cut it short.
    seconds cost{};                ///< Without its waits for turns.
};

/// More would hold too many descriptors, and too much memory.
inline constexpr std::size_t largest_company = 32;

/// `watch` makes what is given each one's output. A trial's events go to a temporary folder.
inline std::optional<std::size_t>
try_rounds(std::span<begun_round> rounds, company_try how, std::size_t main_call, options flags,
           callback<callback<void(std::string_view)>()> const& watch) {
    if (interrupts::received() != 0) return 0;
    std::optional<work_folder> elsewhere;
    if (how.is_trial) flags.output_dirname = elsewhere.emplace("runsheet-trial", "").path();
    std::vector<child_command> commands;
    for (auto const& round : rounds) {
        commands.push_back(round_command(main_call, *round.which, flags, round.plan));
        commands.back().on_output = watch();
    }
    auto const children = run_children(commands, how.together);
    if (!children) return std::nullopt;
    std::size_t failed = 0;
    for (auto child = children->begin(); auto& round : rounds) {
        auto taken = round_from(*child, *round.which, flags);
        failed += taken && may_be_clash(taken->how) ? 1U : 0U;
        if (!how.is_trial) {
            round.taken = std::move(taken);
            round.cost = child->charged;
        }
        ++child;
    }
    return failed;
}

} // namespace runsheet::detail
