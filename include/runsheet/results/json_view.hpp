#pragma once

// Reads back the JSON that `put_json` wrote, so that the harness needs no library. It takes no
// spaces, and checks nothing: a line's checksum does that. What is absent reads as null.

#include <runsheet/results/cell.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail {

/// A value within a text that outlives it.
class json_view {
public:
    json_view() = default;
    /// An object's last members will do for it, from the comma before them.
    explicit json_view(std::string_view text) : text_{text}, unread_{text} {}

    /// For a key that needs no escapes. It is quickest to ask in the order that they were written.
    [[gnu::noinline]] json_view operator[](std::string_view key) const {
        for (int lap = 0; lap < 2; ++lap, unread_ = text_) {
            while (!unread_.empty()) {
                std::string_view const name = take(unread_).text_;
                json_view const member = take(unread_);
                if (name.size() == key.size() + 2 && name.substr(1, key.size()) == key)
                    return member;
            }
        }
        return {};
    }

    [[nodiscard]] bool is_null() const { return text_.empty() || text_ == "null"; }
    [[nodiscard]] bool is_object() const { return text_.starts_with('{'); }
    [[nodiscard]] bool is_array() const { return text_.starts_with('['); }
    [[nodiscard]] bool is_true() const { return text_ == "true"; }

    /// Empty for what is no string.
    [[nodiscard, gnu::noinline]] std::string text() const {
        std::string plain;
        for (std::size_t at = 1; text_.starts_with('"') && at + 1 < text_.size(); ++at) {
            char c = text_[at];
            if (c == '\\') {
                c = text_[++at];
                c = c == 'n' ? '\n' : c == 'r' ? '\r' : c == 't' ? '\t' : c;
                if (c == 'u' && at + 5 < text_.size())
                    std::from_chars(&text_[at + 1], &text_[at + 5], c, 16), at += 4;
            }
            plain += c;
        }
        return plain;
    }

    [[nodiscard]] std::string text_or_empty() const { return text(); }
    [[nodiscard, gnu::noinline]] std::optional<double> number() const { return number_of(value()); }

    [[nodiscard, gnu::noinline]] cell value() const {
        if (text_.starts_with('"')) return text();
        if (is_object() || is_array()) return json_text{std::string{text_}};
        return is_true() || text_ == "false" ? cell{is_true()} : parse_cell(text_);
    }

    template <std::invocable<json_view> Visitor>
    void each_item(Visitor visit) const {
        for (auto rest = is_array() && text_ != "[]" ? text_ : ""; !rest.empty();)
            visit(take(rest));
    }

    template <std::invocable<std::string_view, json_view> Visitor>
    void each_member(Visitor visit, std::size_t /*most*/ = 0) const {
        for (auto rest = is_object() && text_ != "{}" ? text_ : ""; !rest.empty();) {
            std::string const name = take(rest).text();
            visit(name, take(rest));
        }
    }

private:
    /// Takes the bracket, comma or colon that `rest` begins with, and the value after it.
    [[gnu::noinline]] static json_view take(std::string_view& rest) {
        if (rest.empty()) return {};
        std::size_t end = 1;
        for (int depth = 0; end < rest.size(); ++end) {
            char const c = rest[end];
            if (c == '"') {
                ++end;
                while (end < rest.size() && rest[end] != '"') end += rest[end] == '\\' ? 2U : 1U;
            } else if (c == '{' || c == '[') {
                ++depth;
            } else if (c == '}' || c == ']' ? depth-- == 0 : depth == 0 && (c == ',' || c == ':')) {
                break;
            }
        }
        json_view const taken{rest.substr(1, end - 1)};
        bool const is_last = end >= rest.size() || rest[end] == '}' || rest[end] == ']';
        rest.remove_prefix(is_last ? rest.size() : end);
        return taken;
    }

    std::string_view text_;
    mutable std::string_view unread_; ///< What follows the member that was found last.
};

} // namespace runsheet::detail
