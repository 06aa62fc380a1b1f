#pragma once
#include <runsheet/harness/result_line.hpp>
#include <runsheet/record/append_lines.hpp>
#include <runsheet/record/file.hpp>

#include <algorithm>
#include <cstddef>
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

/// Calls `visit(identity)` for each whole result in a file, which need not exist. It takes the file
/// as an editor or `cat` may have left it: a BOM, CRLF, blank lines, or two results on one line.
template <class Visitor>
broken_lines scan_results(std::string const& path, Visitor visit) {
    broken_lines broken;
    std::size_t number = 0;
    auto const take_line = [&](std::string_view line) {
        ++number;
        while (!line.empty()) {
            auto piece = line.substr(0, line.find(line_start, 1));
            line.remove_prefix(piece.size());
            piece = piece.substr(0, piece.find_last_not_of(" \t\r\xEF\xBB\xBF") + 1);
            if (piece.empty()) continue;
            auto const found = identify(piece);
            broken.ends_the_file = !found;
            if (found) {
                visit(*found);
            } else {
                broken = {broken.count + 1, number, true};
            }
        }
    };

    struct stat file{};
    if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return broken;
    std::string line;
    bool first_block = true;
    read_blocks(path, [&](std::string_view block) {
        if (std::exchange(first_block, false) &&
            (block.starts_with("\xFF\xFE") || block.starts_with("\xFE\xFF") ||
             block.starts_with(std::string_view{"{\0", 2}) ||
             block.starts_with(std::string_view{"\0{", 2}))) {
            throw std::runtime_error{"cannot append to " + path +
                                     ": it is UTF-16; convert it to "
                                     "UTF-8, or choose another --output-basename"};
        }
        for (auto end = block.find('\n'); end != std::string_view::npos; end = block.find('\n')) {
            take_line(line.append(block.substr(0, end)));
            line.clear();
            block.remove_prefix(end + 1);
        }
        // Only a line's two ends matter, so memory stays bounded however long it is.
        constexpr std::size_t kept = std::size_t{1} << 20U;
        if (line.append(block).size() > 4 * kept) line.erase(kept, line.size() - 2 * kept);
    });
    take_line(line);
    return broken;
}

} // namespace runsheet::detail
