#pragma once
#include <algorithm>
#include <cstddef>
#include <string>

namespace runsheet::detail {

/// In characters, and not bytes.
inline std::size_t text_width(std::string const& text) {
    return static_cast<std::size_t>(std::ranges::count_if(
        text, [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80; }));
}

} // namespace runsheet::detail
