#pragma once
// Parses JSON as tools really write it.
#include <runsheet/format/parse_numbers.hpp>
#include <runsheet/format/utf8.hpp>
#include <runsheet/report/json_node.hpp>
#include <runsheet/report/limits.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <simdjson.h>
#include <string>
#include <string_view>

namespace runsheet::detail::report {

/// Moves the inside of a string and its closing quote from `text` to `out`. A stray backslash or
/// control character is escaped, and a byte that is not UTF-8 is taken for Latin-1.
inline void repair_string(std::string_view& text, std::string& out) {
    while (!text.empty()) {
        std::size_t length = utf8_length(text);
        auto const byte = static_cast<unsigned char>(text.front());
        if (byte == '\\') {
            bool const known = text.substr(1, 1).find_first_of("\"\\/bfnrtu") == 0;
            length = known ? 2 : 1;
            out += known ? text.substr(0, 2) : "\\\\";
        } else if (length == 0 || (byte < ' ' && byte != '\n')) {
            length = 1;
            out += "\\u00" + to_hex(text.substr(0, 1));
        } else {
            out += text.substr(0, length);
        }
        text.remove_prefix(length);
        if (byte == '"') return;
    }
}

/// Null for the spellings of NaN and infinity, and a real for an integer past 64 bits.
inline std::string repair_word(std::string_view word) {
    auto const number = parse_plain<double>(word);
    if (number && !std::isfinite(*number)) return "null";
    bool const huge = number && word.find_first_of(".eE") == std::string_view::npos &&
                      !parse_plain<std::int64_t>(word) && !parse_plain<std::uint64_t>(word);
    return std::string{word} + (huge ? ".0" : "");
}

/// Mends what has one plain meaning, trailing commas included, and leaves the rest to fail.
inline std::string repair_json(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        std::size_t const word = std::min(text.find_first_of("{}[]\",: \t\n"), text.size());
        if (word != 0) {
            out += repair_word(text.substr(0, word));
            text.remove_prefix(word);
            continue;
        }
        char const mark = text.front();
        text.remove_prefix(1);
        bool const trailing =
            mark == ',' && text.substr(std::min(text.find_first_not_of(" \t\n"), text.size()), 1)
                                   .find_first_of("]}") == 0;
        if (!trailing) out += mark;
        if (mark == '"') repair_string(text, out);
    }
    return out;
}

class json_parser {
public:
    json_parser() {
        if (parser_.allocate(4096, deepest_nesting + 1) != simdjson::SUCCESS)
            throw std::bad_alloc{};
    }

    /// Empty if `text` is not JSON, even when repaired.
    std::optional<json_node> parse(std::string_view text) {
        auto const found = parse_strictly(text);
        return found ? found : parse_strictly(repair_json(text));
    }

private:
    std::optional<json_node> parse_strictly(std::string_view text) {
        simdjson::dom::element root;
        auto const error = parser_.parse(text.data(), text.size()).get(root);
        if (error == simdjson::DEPTH_ERROR) refuse_nesting();
        if (error == simdjson::MEMALLOC) throw std::bad_alloc{};
        return error == simdjson::SUCCESS ? std::optional{json_node{root}} : std::nullopt;
    }

    simdjson::dom::parser parser_;
};

} // namespace runsheet::detail::report
