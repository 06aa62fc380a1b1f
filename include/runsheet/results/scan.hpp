#pragma once
// Finds the whole results in a file, with no JSON parser.
#include <runsheet/format/encoding.hpp>
#include <runsheet/posix/file.hpp>
#include <runsheet/results/line_text.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include <sys/stat.h>

namespace runsheet::detail {

/// Lines that are neither blank nor whole results.
struct broken_lines {
    std::size_t count = 0;
    std::size_t last = 0; ///< Its line number.
    bool ends_the_file = false;
};

/// Calls `visit(identity)` for each result in a file, which need not exist; that returns false for
/// one that it finds damaged. The file may be as an editor or `cat` has left it: with a byte order
/// mark, CRLF, blank lines, or two results on one line.
template <std::predicate<line_identity const&> Visitor>
broken_lines scan_results(std::string const& path, Visitor visit) {
    broken_lines broken;
    std::size_t number = 0;
    auto const take_line = [&](std::string_view line) {
        ++number;
        while (!line.empty()) {
            line = without_byte_order_marks(line);
            auto piece = line.substr(0, line.find(line_start, 1));
            line.remove_prefix(piece.size());
            piece = piece.substr(0, piece.find_last_not_of(" \t\r\xEF\xBB\xBF") + 1);
            if (piece.empty()) continue;
            auto const found = identify(piece);
            broken.ends_the_file = !found || !visit(*found);
            if (broken.ends_the_file) broken = {broken.count + 1, number, true};
        }
    };

    struct stat file{};
    if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return broken;
    std::string line;
    bool first_block = true;
    read_blocks(path, [&](std::string_view block) {
        if (std::exchange(first_block, false) && utf16_in(block) != nullptr) {
            throw std::runtime_error{"cannot append to " + path +
                                     ": it is UTF-16; convert it to "
                                     "UTF-8, or choose another --output-basename"};
        }
        for (auto end = block.find('\n'); end != std::string_view::npos; end = block.find('\n')) {
            take_line(line.append(block.substr(0, end)));
            line.clear();
            block.remove_prefix(end + 1);
        }
        line.append(block);
    });
    take_line(line);
    return broken;
}

/// The greatest `attempt` in a file, or 0.
inline std::int64_t latest_attempt(std::string const& path) {
    std::int64_t latest = 0;
    scan_results(path, [&](line_identity const& line) {
        return latest = std::max(latest, line.attempt), true;
    });
    return latest;
}

} // namespace runsheet::detail
