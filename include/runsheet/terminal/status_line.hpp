#pragma once
#include <runsheet/schema/concat.hpp>
#include <runsheet/terminal/console.hpp>
#include <runsheet/terminal/printable.hpp>

#include <chrono>
#include <string>
#include <unistd.h>

namespace runsheet::detail {

/// Progress on standard error: one line that is redrawn on a terminal, and elsewhere a line each.
class status_line {
public:
    status_line() = default;
    status_line(status_line const&) = delete;
    status_line& operator=(status_line const&) = delete;
    ~status_line() { clear(); }

    [[nodiscard]] bool redraws() const { return redraws_; }

    /// For work that could report all the time. Short work is never due.
    [[nodiscard]] bool due() const { return clock::now() >= next_; }

    void show(std::string const& text) {
        next_ = clock::now() + std::chrono::milliseconds{redraws_ ? 100 : 10'000};
        if (!redraws_) return print(stderr, concat({printable(text), "\n"}));
        std::string const fitting = printable(text.substr(0, terminal_width(STDERR_FILENO) - 1));
        if (fitting != drawn_) print(stderr, concat({"\r", drawn_ = fitting, "\x1b[K"}));
    }

    /// Makes way for other output.
    void clear() {
        if (!drawn_.empty()) print(stderr, "\r\x1b[K");
        drawn_.clear();
    }

private:
    using clock = std::chrono::steady_clock;

    bool redraws_ = isatty(STDERR_FILENO) != 0;
    std::string drawn_;
    clock::time_point next_ = clock::now() + std::chrono::milliseconds{redraws_ ? 300 : 2000};
};

} // namespace runsheet::detail
