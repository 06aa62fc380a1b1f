#pragma once
#include <runsheet/harness/console.hpp>

#include <chrono>
#include <string>
#include <unistd.h>
#include <utility>

namespace runsheet::detail::report {

/// Progress on standard error, of which short work has none. It is one line that is redrawn on a
/// terminal, and now and then a line elsewhere.
class status_line {
public:
    status_line() = default;
    status_line(status_line const&) = delete;
    status_line& operator=(status_line const&) = delete;
    ~status_line() { clear(); }

    [[nodiscard]] bool due() const { return clock::now() >= next_; }

    void show(std::string const& text) {
        next_ = clock::now() + std::chrono::milliseconds{redraws_ ? 100 : 10'000};
        print(stderr, redraws_ ? "\rrunsheet: " + text + "\x1b[K" : "runsheet: " + text + '\n');
        drawn_ = redraws_;
    }

    /// Makes way for other output.
    void clear() {
        if (std::exchange(drawn_, false)) print(stderr, "\r\x1b[K");
    }

private:
    using clock = std::chrono::steady_clock;

    bool redraws_ = isatty(STDERR_FILENO) != 0;
    bool drawn_ = false;
    clock::time_point next_ = clock::now() + std::chrono::milliseconds{redraws_ ? 300 : 2000};
};

} // namespace runsheet::detail::report
