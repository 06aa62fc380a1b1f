#pragma once

// What the sum of several threads' metrics would hide.

#include <runsheet/harness/sampling/thread_team.hpp>
#include <runsheet/results/readings.hpp>

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace runsheet::detail {

class thread_audit {
public:
    /// Notes which threads have added to the body's own clock, if it has one.
    void look_at(thread_team const& team, std::string_view clock_key) {
        auto const keys = team.body(0).keys();
        auto const clock = std::ranges::find(keys, clock_key, &column::key);
        if (clock == keys.end() || team.size() == 1) return;
        additions_.resize(team.size());
        for (std::size_t thread = 0; thread < team.size(); ++thread) {
            readings own;
            own.read(team.body(thread), unset_by_body);
            auto const time =
                number_of(own.all[static_cast<std::size_t>(clock - keys.begin())].value);
            additions_[thread] += time.value_or(0) != 0 ? 1U : 0U;
        }
    }

    /// Throws if only some of the threads have added to it.
    void require_all_timed(std::string_view clock_key) const {
        auto const idle = std::ranges::min_element(additions_);
        if (additions_.empty() || *idle != 0 || std::ranges::max(additions_) == 0) return;
        fail<std::logic_error>({"the benchmark is timed by ", clock_key, ", to which thread ",
                                idle - additions_.begin(),
                                " never added; time every thread, or start the others yourself"});
    }

private:
    std::vector<std::size_t> additions_; ///< In how many samples, for each thread.
};

} // namespace runsheet::detail
