#pragma once

// Which of a result's samples count, and by which clock.

#include <runsheet/results/noise.hpp>
#include <runsheet/results/result.hpp>
#include <runsheet/schema/concat.hpp>

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

namespace runsheet::detail {

/// The key with that trait which is set in a sample of that pass. Null if there is none.
inline metric const* mark_on(result const& of, std::string_view pass_name, std::size_t sample,
                             trait meaning) {
    for (auto const& mark : of.metrics) {
        if (has(mark.traits, meaning) && mark.pass == pass_name && mark.number(sample) > 0)
            return &mark;
    }
    return nullptr;
}

/// Makes each sample null that a mark says was disturbed, with the reason. The marks stay.
inline void leave_out_disturbed(result& of) {
    for (auto const& mark : of.metrics) {
        if (!has(mark.traits, trait::marks_disturbed)) continue;
        for (std::size_t sample = 0; sample < mark.numbers.size(); ++sample) {
            if (!(mark.number(sample) > 0)) continue;
            for (auto& key : of.metrics) {
                if (key.pass != mark.pass || sample >= key.numbers.size() ||
                    tells_conditions(key.traits))
                    continue;
                if (!is_null(key.sample(sample)))
                    key.why_missing =
                        concat({"a sample in which ", mark.key, " is set is left out"});
                key.left_out.emplace(sample, key.sample(sample));
                key.make_null(sample);
            }
        }
    }
}

/// What divides a sample to give one iteration. Wall time is of all threads' side by side.
inline double iterations_of(metric const& key, result const& of) {
    if (key.combines_as != kind::counter && key.combines_as != kind::tally) return 1;
    auto const all = pass_in(of.passes, key.pass).iterations;
    return (all != 0 ? static_cast<double>(all) : key.iterations.value_or(1)) /
           (key.key == total_wall_key ? of.threads : 1);
}

/// The key that the experiment is timed by. Null if it measured nothing.
inline metric const* clock_of(result const& of) {
    metric const* const total = of.from == tool::runsheet ? of.find(of.timed_by) : nullptr;
    return total != nullptr ? total : of.find(of.time_key);
}

/// One sample's seconds by that clock. Empty where that is null, or only a lower bound.
inline std::optional<double> clock_reading(result const& of, metric const& clock,
                                           std::size_t sample) {
    if (clock.from != origin::harness &&
        mark_on(of, clock.pass, sample, trait::marks_incomplete) != nullptr)
        return std::nullopt;
    return clock.number(sample);
}

/// The same, and empty too for a sample that was disturbed.
inline std::optional<double> counted_time(result const& of, metric const& clock,
                                          std::size_t sample) {
    if (mark_on(of, clock.pass, sample, trait::marks_disturbed) != nullptr) return std::nullopt;
    return clock_reading(of, clock, sample);
}

/// Each untraced sample's wall time in seconds.
inline std::vector<double> wall_times(result const& of) {
    metric const* const total = of.find(total_wall_key);
    return total != nullptr ? total->known() : std::vector<double>{};
}

} // namespace runsheet::detail
