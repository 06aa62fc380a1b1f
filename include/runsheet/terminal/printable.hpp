#pragma once
#include <runsheet/format/take_until.hpp>
#include <runsheet/format/text_buffer.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/schema/utf8.hpp>

#include <string>
#include <string_view>

namespace runsheet::detail {

/// `text` on one line, with nothing that a terminal would obey.
inline std::string printable(std::string_view text) {
    std::string clean;
    text_buffer out{clean};
    put_utf8(
        out, text, [](char c) { return c < ' ' || c == 0x7F; },
        [&](char c) { out.put(c == '\n' || c == '\t' ? " " : "?"); });
    out.flush();
    // U+0080 to U+009F are controls too.
    for (auto at = clean.find('\xC2'); at != std::string::npos; at = clean.find('\xC2', at + 1)) {
        if (static_cast<unsigned char>(clean[at + 1]) < 0xA0) clean.replace(at, 2, "?");
    }
    return clean;
}

/// As `printable`, but each line stays one, and those after the first begin with `indent`.
inline std::string printable_lines(std::string_view text, std::string_view indent) {
    std::string lines = concat({printable(take_until(text, "\n")), "\n"});
    while (!text.empty()) append(lines, {indent, printable(take_until(text, "\n")), "\n"});
    return lines;
}

} // namespace runsheet::detail
