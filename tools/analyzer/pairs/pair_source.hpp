#pragma once
// Takes fresh pairs of processes for one experiment, as close together as the two programs allow.
#include "judge/finding.hpp"
#include "pairs/contender.hpp"
#include "pairs/cpu_sharing.hpp"

#include <runsheet/posix/work_folder.hpp>
#include <runsheet/turns/company.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// How the two processes of a pair meet the same machine.
enum class closeness : std::uint8_t { by_sample, on_one_cpu, back_to_back };

/// What the pairs of all experiments have in common.
struct pair_rules {
    std::array<contender*, 2> programs{};
    gate_options const* gate = nullptr;
    bool one_at_a_time = false;
    bool keeps_files = false;
    std::mt19937 random{std::random_device{}()};
};

/// The old result and the new. A side that lacks the experiment has none.
using result_couple = std::array<std::optional<result>, 2>;

class pair_source {
public:
    /// `named` are as the surveys gave them, or null, and must outlive this.
    pair_source(pair_rules& rules, std::array<result const*, 2> named);

    /// Throws `interrupted`.
    result_couple next();

    [[nodiscard]] closeness how() const;
    /// Whether the two were tried together, and could not run so.
    [[nodiscard]] bool has_clashed() const { return company_.is_apart; }

    /// Whether the pairs before the latest must not count.
    [[nodiscard]] bool has_withdrawn() const { return has_withdrawn_; }

private:
    /// One try, with the folders that it has left.
    struct attempt {
        result_couple results{};
        std::array<std::string, 2> folders{};
    };

    /// Empty if the umpire broke it off.
    std::optional<attempt> run(bool together);
    attempt run_in_company();
    static void drop(attempt const& unwanted);
    [[nodiscard]] bool may_be_together() const;
    std::optional<std::vector<child_result>>
    run_all(std::span<child_command> commands, bool together, std::vector<bool>& use_one_cpu) const;

    pair_rules* rules_;
    std::array<result const*, 2> named_;
    company company_;
    std::vector<std::array<std::string, 2>> kept_; ///< The folders of its pairs.
    /// What a pair leaves here, such as a compiler's cache, the next finds. The one after that
    /// begins anew, so that both the cold and the warm figures get draws.
    std::unique_ptr<work_folder> lasting_;
    std::size_t pairs_ = 0;
    bool has_withdrawn_ = false;
    bool may_stall_ = true; ///< The latest pair had uneven samples.
    cpu_sharing sharing_{may_be_together() && !rules_->programs[0]->takes_turns()};
};

} // namespace runsheet::detail::analyzer
