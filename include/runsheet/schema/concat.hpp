#pragma once

// Messages from their pieces. A chain of `+` is compiled anew, with its clean-up, for each message,
// and the harness has hundreds.

#include <array>
#include <concepts>
#include <cstdio>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

namespace runsheet::detail {

/// Refers to a text, a character or an integer.
class text_piece {
public:
    text_piece(char const* text) : value_{text}, append_{append_literal} {}
    text_piece(std::string const& text) : value_{&text}, append_{append_as<std::string>} {}
    text_piece(std::string_view const& text)
        : value_{&text}, append_{append_as<std::string_view>} {}
    template <std::integral T>
    text_piece(T const& value) : value_{&value}, append_{append_as<T>} {}

    void append_to(std::string& text) const { append_(text, value_); }

private:
    [[gnu::noinline]] static void append_view(std::string& text, std::string_view more) {
        text += more;
    }

    static void append_literal(std::string& text, void const* value) {
        append_view(text, static_cast<char const*>(value));
    }

    template <class T>
    static void append_as(std::string& text, void const* value) {
        T const& held = *static_cast<T const*>(value);
        if constexpr (std::same_as<T, char>) {
            append_view(text, {&held, 1});
        } else if constexpr (std::integral<T>) {
            std::array<char, 24> digits{};
            std::is_signed_v<T>
                ? std::snprintf(digits.data(), digits.size(), "%lld", static_cast<long long>(held))
                : std::snprintf(digits.data(), digits.size(), "%llu",
                                static_cast<unsigned long long>(held));
            append_view(text, digits.data());
        } else {
            append_view(text, held);
        }
    }

    void const* value_;
    void (*append_)(std::string&, void const*);
};

using text_pieces = std::initializer_list<text_piece>;

[[gnu::noinline]] inline void append(std::string& text, text_pieces pieces) {
    for (auto const& piece : pieces) piece.append_to(text);
}

[[gnu::noinline]] inline std::string concat(text_pieces pieces) {
    std::string text;
    append(text, pieces);
    return text;
}

/// Throws an `Error` with that message.
template <class Error>
[[noreturn, gnu::noinline, gnu::cold]] void fail(text_pieces message) {
    throw Error{concat(message)};
}

} // namespace runsheet::detail
