#pragma once
// Decides, pair by pair, whether two programs that cannot take turns may share one CPU.
#include "judge/finding.hpp"
#include "pairs/contender.hpp"
#include "pairs/shared_cpu.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>

namespace runsheet::detail::analyzer {

class cpu_sharing {
public:
    explicit cpu_sharing(bool may_be) : looks_left_{may_be ? 10 : 0} {}

    /// Whether the next pair is to be watched, and shown to `look_at`. A busy moment can hide that
    /// a process only computes, so there are several.
    [[nodiscard]] bool is_looking() const { return looks_left_ != 0 && !is_on(); }
    [[nodiscard]] bool is_on() const { return blocks_[0] && blocks_[1] && !is_withdrawn_; }
    /// It was on, until a process waited for something. CPU time may have missed other such waits.
    [[nodiscard]] bool is_withdrawn() const { return is_withdrawn_; }

    /// For a process that ran alone, on one thread.
    void look_at(std::size_t side, contender const& program, child_result const& child,
                 result const& measured, gate_options const& gate) {
        // No other time may be judged: neither one that a schema declares, nor one that a flag
        // names.
        auto const is_judged_time = [&](metric const& key) {
            return is_by_wall_clock(key) && key.key != wall_key && key.key != total_wall_key &&
                   (!gate.keys.empty() ||
                    (measured.from == tool::runsheet && key.from != origin::harness));
        };
        // What CPU time can miss must be well under the least change that counts. On a busy machine
        // the two times differ anyway, and then the process's own account must tell.
        double const most = std::clamp(gate.min_change / 2, 0.005, 0.05);
        double const slack = child.used.ru_nvcsw <= 1 || blocked_share(child) <= most ? 1 : most;
        if (program.may_have_company(child, measured) && only_computes(measured, slack) &&
            std::ranges::none_of(measured.metrics, is_judged_time))
            blocks_[side] = child.used.ru_nvcsw;
    }

    void end_look() { --looks_left_; }

    /// For a process that shared the CPU. A few blocks come and go by chance, and are short. One
    /// that waits for others of its own is always blocked, and has many.
    void check(std::size_t side, child_result const& child) {
        long const usual = blocks_[side].value_or(0);
        if (blocked_share(child) < 0.15 || child.used.ru_nvcsw <= (usual <= 3 ? usual : 2 * usual))
            return;
        is_withdrawn_ = true;
        looks_left_ = 0;
    }

private:
    /// The time in which it neither ran nor waited for a CPU, as a share of that in which it ran.
    static double blocked_share(child_result const& child) {
        return (child.charged - child.queued) / child.cpu_time() - 1;
    }

    int looks_left_;
    /// How often each side gave up its CPU, in a process that only computed.
    std::array<std::optional<long>, 2> blocks_{};
    bool is_withdrawn_ = false;
};

} // namespace runsheet::detail::analyzer
