#pragma once
// Finds the whole results in a file, with no JSON parser.
#include <runsheet/harness/result_line.hpp>
#include <runsheet/record/append_lines.hpp>
#include <runsheet/record/file.hpp>

#include <algorithm>
#include <boost/describe/enum_from_string.hpp>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <sys/stat.h>

namespace runsheet::detail {

/// The strings are JSON, with their quotes.
struct line_identity {
    std::string_view run;
    std::string_view id;
    status how = status::ok;
    std::string_view fingerprint;
};

/// Takes `prefix` and the JSON string after it from the front of `text`; empty if they are not
/// there.
inline std::string_view take_string(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix) || !text.substr(prefix.size()).starts_with('"')) return {};
    std::size_t end = prefix.size() + 1;
    while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2U : 1U;
    if (end >= text.size()) return {};
    auto const found = text.substr(prefix.size(), end + 1 - prefix.size());
    text.remove_prefix(end + 1);
    return found;
}

/// Empty unless `line` is a whole result.
inline std::optional<line_identity> identify(std::string_view line) {
    constexpr std::string_view fingerprint_key = R"(,"fingerprint":)";
    if (!line.ends_with(line_end)) return std::nullopt;
    line_identity found;
    found.run = take_string(line, line_start);
    found.id = take_string(line, R"(,"id":)");
    auto const how = take_string(line, R"(,"status":)");
    line.remove_prefix(std::min(line.size(), line.rfind(fingerprint_key)));
    found.fingerprint = take_string(line, fingerprint_key);
    bool const whole =
        !found.run.empty() && !found.id.empty() && !how.empty() && line == line_end &&
        boost::describe::enum_from_string(std::string{how.substr(1, how.size() - 2)}.c_str(),
                                          found.how);
    return whole ? std::optional{found} : std::nullopt;
}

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
