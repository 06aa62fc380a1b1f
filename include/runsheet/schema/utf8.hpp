#pragma once
// Users' text may be any bytes, and every format takes only UTF-8.
#include <cstddef>
#include <string>
#include <string_view>

namespace runsheet::detail {

/// The length of the well-formed UTF-8 character that starts `text`, or 0 if there is none.
/// Overlong forms, surrogates and values past U+10FFFF are not well formed.
constexpr std::size_t utf8_length(std::string_view text) {
    auto const byte = [&](std::size_t i) -> unsigned {
        return i < text.size() ? static_cast<unsigned char>(text[i]) : 0xFF;
    };
    unsigned const lead = byte(0);
    if (lead < 0x80) return 1;
    if (lead < 0xC2 || lead > 0xF4) return 0;
    unsigned const low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    unsigned const high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (byte(1) < low || byte(1) > high) return 0;
    std::size_t const length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    for (std::size_t i = 2; i < length; ++i) {
        if ((byte(i) & 0xC0U) != 0x80) return 0;
    }
    return length;
}

constexpr bool is_utf8(std::string_view text) {
    for (std::size_t length = 1; !text.empty() && length != 0; text.remove_prefix(length))
        length = utf8_length(text);
    return text.empty();
}

/// Puts `text` as valid UTF-8, with U+FFFD for each byte that is not. An ASCII character for which
/// `special(c)` holds goes to `escape(c)` instead.
template <class Sink, class Special, class Escape>
void put_utf8(Sink& out, std::string_view text, Special special, Escape escape) {
    std::size_t clean = 0;
    while (clean < text.size()) {
        char const c = text[clean];
        bool const ascii = static_cast<unsigned char>(c) < 0x80;
        std::size_t const length = ascii ? (special(c) ? 0 : 1) : utf8_length(text.substr(clean));
        clean += length;
        if (length != 0) continue;
        out.put(text.substr(0, clean));
        ascii ? escape(c) : out.put("\xEF\xBF\xBD");
        text.remove_prefix(clean + 1);
        clean = 0;
    }
    out.put(text);
}

/// `text` as every format writes it.
inline std::string as_utf8(std::string_view text) {
    struct {
        std::string text;
        void put(std::string_view more) { text += more; }
    } out;
    put_utf8(out, text, [](char) { return false; }, [](char) {});
    return out.text;
}

} // namespace runsheet::detail
