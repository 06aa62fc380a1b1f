#pragma once
#include <runsheet/format/text_buffer.hpp>
#include <runsheet/format/values.hpp>
#include <runsheet/schema/fields.hpp>
#include <runsheet/schema/utf8.hpp>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace runsheet {
namespace detail {

/// How JSON spells nulls, text and labelled values.
struct json_format {
    static constexpr std::string_view null = "null";

    template <class Sink>
    static void put_text(Sink& out, std::string_view text) {
        auto const special = [](char c) { return c < ' ' || c == '"' || c == '\\'; };
        out.put("\"");
        put_utf8(out, text, special, [&](char c) {
            constexpr std::string_view short_forms = "\"\\\n\r\t";
            constexpr std::string_view hex = "0123456789abcdef";
            auto const code = static_cast<unsigned char>(c);
            std::array escape{'\\', 'u', '0', '0', hex[code / 16], hex[code % 16]};
            auto const found = short_forms.find(c);
            if (found != std::string_view::npos) escape[1] = "\"\\nrt"[found];
            out.put({escape.data(), escape[1] == 'u' ? escape.size() : 2});
        });
        out.put("\"");
    }

    template <class Sink, labelled_values Sums>
    static void put_labelled(Sink& out, Sums const& sums) {
        out.put("{");
        std::string_view separator;
        for (auto const& [label, sum] : sums) {
            out.put(std::exchange(separator, ","));
            put_text(out, label);
            out.put(":");
            std::array<char, number_room> digits{};
            char const* const end = write_number(digits.data(), sum);
            out.put(end != nullptr ? std::string_view{digits.data(), end} : null);
        }
        out.put("}");
    }
};

template <class Field>
inline constexpr auto json_key = fixed_string{",\""} + Field::fixed_key + fixed_string{"\":"};

/// Puts `"key":value` for each field, with commas between them, and before them if `Continued`.
template <bool Continued, detail::meant_as_schema Schema>
void put_json_members(text_buffer& out, Schema const& row) {
    for_each_field(row, [&]<class Field, class T>(Field, T const& value) {
        constexpr bool first = !Continued && Field::key == keys<Schema>.front();
        constexpr std::string_view key = json_key<Field>.view().substr(first ? 1 : 0);
        if constexpr (quantity<T> && key.size() + number_room <= text_buffer::capacity) {
            // One check for room, and a copy whose size the compiler knows.
            char* const at =
                std::copy_n(key.data(), key.size(), out.room(key.size() + number_room));
            char const* const end = write_number(at, value);
            out.advance(end != nullptr ? end : std::copy_n("null", 4, at));
        } else {
            out.put(key);
            put_value<json_format>(out, value);
        }
    });
}

} // namespace detail

/// Appends one JSON object, on one line and with no line end. It is valid UTF-8 whatever the
/// strings hold. Allocates nothing once `out` has room.
template <detail::meant_as_schema Schema>
void append_json(std::string& out, Schema const& row) {
    detail::text_buffer buffer{out};
    buffer.put("{");
    detail::put_json_members<false>(buffer, row);
    buffer.put("}");
    buffer.flush();
}

/// Appends a value that `for_each_field` gave, as JSON has it.
template <class T>
    requires detail::single_value<T> || std::same_as<T, std::nullopt_t>
void append_json_value(std::string& out, T const& value) {
    detail::text_buffer buffer{out};
    detail::put_value<detail::json_format>(buffer, value);
    buffer.flush();
}

template <detail::meant_as_schema Schema>
[[nodiscard]] std::string to_json(Schema const& row) {
    std::string out;
    append_json(out, row);
    return out;
}

} // namespace runsheet
