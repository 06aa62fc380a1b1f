#pragma once
// Printing to the terminal.
#include <runsheet/schema/concat.hpp>
#include <runsheet/terminal/printable.hpp>

#include <cstddef>
#include <cstdio>
#include <string_view>

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace runsheet::detail {

inline void print(std::FILE* stream, std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(stream);
}

inline void remark(std::string_view text) {
    print(stderr, concat({"runsheet: ", printable_lines(text, "  ")}));
}

/// 100 where `fd` is not a terminal.
inline std::size_t terminal_width(int fd) {
    winsize size{};
    return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 100;
}

/// How long a line of a table may be. Only a terminal has a limit.
inline std::size_t table_width(int fd) { return isatty(fd) != 0 ? terminal_width(fd) : ~0U; }

/// Opens `/dev/null` for each standard stream that is closed, so that no file of ours becomes one.
inline void fill_standard_streams() {
    for (int const stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
    }
}

} // namespace runsheet::detail
