#pragma once
#include <runsheet/harness/options.hpp>
#include <runsheet/harness/sampling/turn_taker.hpp>
#include <runsheet/measure/sampling.hpp>
#include <runsheet/results/times.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace runsheet::detail {

/// Says when one of `rounds` has enough samples of a pass. A time that will be judged gets the
/// budget and must be steady: the experiment's clock, or a device's time. Other passes need few
/// samples.
class stopping_rule {
public:
    stopping_rule(result const& round, pass which, sampling_rules const& rules,
                  std::uint64_t rounds, turn_taker& turns)
        : round_{&round}, which_{which}, rules_{&rules}, rounds_{rounds}, turns_{&turns} {}

    /// Ask before each sample. It waits for this round's turn. Those that take turns go on
    /// together, so that they make the same calls, as far as each can afford that.
    bool wants_sample() {
        bool const wants = taken_ == 0 || !is_met();
        if (!wants && (rules_->repeat || is_late())) return false;
        ++taken_;
        return turns_->await(stage_of(which_, true), wants ? 1 : 0) != 0;
    }

private:
    [[nodiscard]] seconds spent() const {
        return std::chrono::steady_clock::now() - began_ - (turns_->waited() - waited_before_);
    }

    [[nodiscard]] bool is_late() const {
        return spent() >= rules_->budget / static_cast<double>(rounds_);
    }

    bool is_met() {
        std::size_t const latest = taken_ - 1;
        if (rules_->repeat) return taken_ >= *rules_->repeat;
        // A disturbed sample is taken again, for as long as the round can afford that.
        if (mark_on(*round_, enumerator_name(which_), latest, trait::marks_disturbed) != nullptr &&
            !is_late() && taken_ < most_samples)
            return false;
        metric const* const time = judged_time();
        times_.push_back(time != nullptr ? time->number(latest).value_or(0) : 1);
        if (time != nullptr || which_ == pass::untraced)
            return sampled_enough(times_, spent(), rules_->budget, rounds_);
        return is_late() || times_.size() >= std::max<std::uint64_t>(10 / rounds_, 3);
    }

    /// Null if this pass has none, as where the body does not use the device.
    [[nodiscard]] metric const* judged_time() const {
        if (clock_of(*round_)->is_in(which_)) return clock_of(*round_);
        for (auto const& key : round_->metrics) {
            if (key.is_in(which_) && has(key.traits, trait::device_time) && sum_of(key.known()) > 0)
                return &key;
        }
        return nullptr;
    }

    result const* round_;
    pass which_;
    sampling_rules const* rules_;
    std::uint64_t rounds_;
    turn_taker* turns_;
    seconds waited_before_ = turns_->waited();
    std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
    std::size_t taken_ = 0;
    std::vector<double> times_; ///< Of the samples that count.
};

} // namespace runsheet::detail
