#pragma once
// What the sum of several threads' metrics would hide.
#include <runsheet/harness/sampling/thread_team.hpp>

#include <algorithm>
#include <cstddef>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>

namespace runsheet::detail {

class thread_audit {
public:
    /// Notes which threads have added to the body's own clock, if it has one.
    void look_at(thread_team const& team, std::string_view clock_key) {
        auto const keys = team.first_body().keys();
        auto const clock = std::ranges::find(keys, clock_key, &column::key);
        if (clock == keys.end()) return;
        auto const position = static_cast<std::size_t>(clock - keys.begin());
        auto const threads = team.readings_by_thread();
        for (std::size_t thread = 0; thread < threads.size(); ++thread) {
            if (number_of(threads[thread][position].value).value_or(0) != 0) timed_.insert(thread);
        }
    }

    /// Throws if only some of the threads have added to the body's own clock.
    void require_all_timed(std::size_t threads, std::string_view clock_key) const {
        for (std::size_t thread = 0; thread < threads && !timed_.empty(); ++thread) {
            if (timed_.contains(thread)) continue;
            throw std::logic_error{"the benchmark is timed by " + std::string{clock_key} +
                                   ", to which thread " + std::to_string(thread) +
                                   " never added; time every thread, or start the others yourself"};
        }
    }

private:
    std::set<std::size_t> timed_;
};

} // namespace runsheet::detail
