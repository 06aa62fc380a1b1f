#pragma once
// Finds the whole results in a file. It looks only at the two ends of each line.

#include <runsheet/format/encoding.hpp>
#include <runsheet/posix/file.hpp>
#include <runsheet/results/json_view.hpp>
#include <runsheet/results/read_line.hpp>
#include <runsheet/results/write_line.hpp>
#include <runsheet/schema/callback.hpp>
#include <runsheet/schema/concat.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include <sys/stat.h>

namespace runsheet::detail {

/// A line that starts and ends as a result does, with what those ends say.
struct found_line {
    std::string_view text;
    std::string run{};
    std::string id{};
    status how = status::ok;
    std::int64_t attempt = 0;
    std::string checksum{};
    std::string fingerprint{};

    /// Slow, since it reads the whole line.
    [[nodiscard]] bool is_intact() const {
        return short_digest(text.substr(0, text.rfind(checksum_start))) == checksum;
    }

    /// Of a line that is intact.
    [[nodiscard]] result read() const { return read_result(json_view{text}); }
};

inline std::optional<found_line> identify(std::string_view text) {
    if (!text.starts_with(line_start) || !text.ends_with(line_end)) return std::nullopt;
    json_view const start{text};
    json_view const end{text.substr(std::min(text.rfind(R"(,"attempt":)"), text.size()))};
    found_line found{text, start["run"].text(), start["id"].text()};
    auto const how = enumerator_named<status>(start["status"].text());
    // Readers hold it in a double, so a greater number is damage.
    if (auto const number = end["attempt"].number(); number > 0 && number < exact_integers)
        found.attempt = static_cast<std::int64_t>(*number);
    found.checksum = end["checksum"].text();
    found.fingerprint = end["fingerprint"].text();
    if (!how) return std::nullopt;
    found.how = *how;
    return found;
}

/// Lines that are neither blank nor whole results.
struct broken_lines {
    std::size_t count = 0;
    std::size_t last = 0; ///< Its line number.
    bool ends_the_file = false;
};

/// Calls `visit` for each result in a file, which need not exist; that returns false for
/// one that it finds damaged. The file may be as an editor or `cat` has left it: with a byte order
/// mark, CRLF, blank lines, or two results on one line.
inline broken_lines scan_results(std::string const& path,
                                 callback<bool(found_line const&)> const& visit) {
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
    unique_fd const opened{open(path.c_str(), O_RDONLY | O_CLOEXEC)};
    if (!opened && errno == ENOENT) return broken; // A live run may remove its rounds at any time.
    if (!opened) throw_errno("read", path);
    std::string line;
    bool first_block = true;
    read_blocks(opened.get(), path, [&](std::string_view block) {
        if (std::exchange(first_block, false) && utf16_in(block) != nullptr) {
            fail<std::runtime_error>({"cannot append to ", path,
                                      ": it is UTF-16; convert it to UTF-8, or choose another "
                                      "--output-basename"});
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
    scan_results(path, [&](found_line const& line) {
        latest = std::max(latest, line.attempt);
        return true;
    });
    return latest;
}

} // namespace runsheet::detail
