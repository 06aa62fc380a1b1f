#include "pairs/pair_source.hpp"

#include "pairs/shared_cpu.hpp"

#include <runsheet/format/sha256.hpp>
#include <runsheet/turns/umpire.hpp>

#include <algorithm>
#include <filesystem>
#include <sched.h>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

namespace {

/// A process with the first makes as many calls as a usual round, and so meets the same stalls.
/// Where there are none, more processes tell more than longer ones.
constexpr double whole_budget = 3;
constexpr double brief_budget = 0.5;

bool is_uneven(std::optional<result> const& measured) {
    return measured && std::ranges::any_of(time_draws(*measured),
                                           [](draw const& one) { return !one.samples.empty(); });
}

} // namespace

pair_source::pair_source(pair_rules& rules, std::array<result const*, 2> named)
    : rules_{&rules}, named_{named} {}

bool pair_source::may_be_together() const {
    return !company_.is_apart && !rules_->one_at_a_time && named_[0] != nullptr &&
           named_[1] != nullptr;
}

closeness pair_source::how() const {
    if (may_be_together() && rules_->programs[0]->takes_turns()) return closeness::by_sample;
    return may_be_together() && sharing_.is_on() ? closeness::on_one_cpu : closeness::back_to_back;
}

result_couple pair_source::next() {
    if (!lasting_) lasting_ = std::make_unique<work_folder>("runsheet-rounds", "");
    attempt taken;
    if (how() == closeness::back_to_back) taken = run(false).value_or(attempt{});
    has_withdrawn_ = false;
    // The pair that showed the way would be far noisier than those after it.
    if (how() != closeness::back_to_back) {
        drop(taken);
        taken = run_in_company();
        has_withdrawn_ = sharing_.is_withdrawn();
    }
    if (has_withdrawn_) {
        drop(taken);
        for (auto const& earlier : std::exchange(kept_, {})) drop({.folders = earlier});
        taken = run(false).value_or(attempt{});
    }
    if (rules_->keeps_files) {
        kept_.push_back(taken.folders);
    } else {
        drop(taken);
    }
    if (++pairs_ % 2 == 0) lasting_.reset();
    may_stall_ = std::ranges::any_of(taken.results, is_uneven);
    return std::move(taken.results);
}

pair_source::attempt pair_source::run_in_company() {
    attempt kept;
    company_.run([&](company_try how) -> std::optional<std::size_t> {
        auto tried = run(how.together);
        if (!tried) return std::nullopt;
        auto const failed = std::ranges::count_if(
            tried->results, [](auto const& one) { return one && may_be_clash(one->how); });
        if (!how.is_trial) std::swap(kept, *tried);
        drop(*tried);
        return static_cast<std::size_t>(failed);
    });
    return kept;
}

std::optional<pair_source::attempt> pair_source::run(bool together) {
    std::vector<std::size_t> sides;
    for (std::size_t side = 0; side < 2; ++side) {
        if (named_[side] != nullptr) sides.push_back(side);
    }
    // A fixed order would let anything periodic on the machine favour one side.
    std::ranges::shuffle(sides, rules_->random);
    bool const shares_cpu = together && how() == closeness::on_one_cpu;
    int const cpu = shares_cpu ? sched_getcpu() : -1;
    // The length of an argument moves a program's heap, and so makes its layout a draw.
    std::string detour;
    for (auto steps = 8 * (rules_->random() % 16); steps != 0; --steps) detour += "/.";
    attempt tried;
    std::vector<child_command> commands;
    for (std::size_t const side : sides) {
        contender& program = *rules_->programs[side];
        round_request const asked{.id = named_[side]->id,
                                  .time_budget = may_stall_ ? whole_budget : brief_budget,
                                  .counts = pairs_ == 0,
                                  .lasting_folder = to_hex(concat({lasting_->path(), "/", side}))};
        tried.folders[side] = program.next_folder();
        commands.push_back(program.command_for(*named_[side], asked, tried.folders[side] + detour));
        commands.back().only_cpu = cpu;
    }
    std::vector<bool> use_one_cpu(sides.size());
    bool const is_look = sharing_.is_looking();
    auto const children = run_all(commands, together, use_one_cpu);
    if (!children || interrupts::received() != 0) drop(tried);
    if (interrupts::received() != 0) throw interrupted{};
    if (!children) return std::nullopt;
    for (std::size_t at = 0; std::size_t const side : sides) {
        contender const& program = *rules_->programs[side];
        child_result const& child = (*children)[at];
        result& own = tried.results[side].emplace(
            program.result_of(child, *named_[side], tried.folders[side]));
        // A pair shares its waits for a CPU. A guess at them could take a new sleep for one.
        if (own.from != tool::runsheet) {
            own.rounds.clear();
            std::erase_if(own.warnings,
                          [](warning const& said) { return said.kind == warning_kind::noise; });
        }
        if (use_one_cpu[at++]) sharing_.look_at(side, program, child, own, *rules_->gate);
        if (!shares_cpu || own.how != status::ok) continue;
        sharing_.check(side, child);
        time_by_cpu(own);
        if (rules_->keeps_files) replace_results(tried.folders[side], own);
    }
    if (is_look) sharing_.end_look();
    return tried;
}

std::optional<std::vector<child_result>>
pair_source::run_all(std::span<child_command> commands, bool together,
                     std::vector<bool>& use_one_cpu) const {
    if (!sharing_.is_looking()) return run_children(commands, together);
    std::vector<child_result> children;
    for (auto& command : commands) {
        auto [child, uses_one] = run_watched(std::move(command));
        use_one_cpu[children.size()] = uses_one;
        children.push_back(std::move(child));
    }
    return children;
}

void pair_source::drop(attempt const& unwanted) {
    for (auto const& folder : unwanted.folders) {
        if (!folder.empty()) std::filesystem::remove_all(folder);
    }
}

} // namespace runsheet::detail::analyzer
