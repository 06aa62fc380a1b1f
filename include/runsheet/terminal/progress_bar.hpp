#pragma once
#include <runsheet/schema/concat.hpp>
#include <runsheet/terminal/status_line.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>

namespace runsheet::detail {

/// Such as `[#####---------------] 3/12, 1m 30s left`. `work` is counted in experiments too, but
/// has the shares of those that are begun. Time left is the mean so far, times the rest.
inline std::string progress_text(std::size_t done, std::size_t total, double work, double work_here,
                                 double seconds_for_that, double seconds_on_current) {
    constexpr std::size_t width = 20;
    auto const filled =
        static_cast<std::size_t>(width * std::min(work / static_cast<double>(total), 1.0));
    std::string text = concat(
        {"[", std::string(filled, '#'), std::string(width - filled, '-'), "] ", done, "/", total});
    if (work_here == 0) return text;
    double const mean = seconds_for_that / work_here;
    auto const left = std::lround(std::max(
        mean * (static_cast<double>(total) - work) - std::min(mean, seconds_on_current), 0.0));
    std::string const time = left >= 3600 ? concat({left / 3600, "h ", left / 60 % 60, "m"})
                             : left >= 60 ? concat({left / 60, "m ", left % 60, "s"})
                                          : concat({left, "s"});
    return concat({text, ", ", time, " left"});
}

/// How far a run is, with the experiment in progress.
class progress_bar {
public:
    progress_bar(bool shown, std::size_t done, double work, std::size_t total)
        : shown_{shown}, done_{done}, work_earlier_{work}, total_{total} {}

    void begin(std::string_view id) {
        current_ = id;
        current_began_ = clock::now();
        if (shown_) status_.show(line());
    }

    /// By a share of one experiment.
    void advance(double share, bool ends_it) {
        work_here_ += share;
        done_ += ends_it ? 1 : 0;
    }

    void redraw() {
        if (shown_ && status_.redraws()) status_.show(line());
    }

    /// Makes way for other output.
    void clear() { status_.clear(); }

private:
    using clock = std::chrono::steady_clock;

    [[nodiscard]] std::string line() const {
        using in_seconds = std::chrono::duration<double>;
        return concat({progress_text(done_, total_, work_earlier_ + work_here_, work_here_,
                                     in_seconds{current_began_ - began_}.count(),
                                     in_seconds{clock::now() - current_began_}.count()),
                       "  ", current_});
    }

    bool shown_;
    std::size_t done_;
    double work_earlier_;
    std::size_t total_;
    double work_here_ = 0;
    clock::time_point began_ = clock::now();
    clock::time_point current_began_ = began_;
    std::string current_;
    status_line status_;
};

} // namespace runsheet::detail
