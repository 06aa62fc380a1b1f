#pragma once
#include <runsheet/format/json.hpp>
#include <runsheet/format/text_buffer.hpp>
#include <runsheet/format/values.hpp>
#include <runsheet/schema/fields.hpp>
#include <runsheet/schema/utf8.hpp>

#include <string>
#include <string_view>

namespace runsheet {
namespace detail {

/// How CSV spells nulls, text and labelled values.
struct csv_format {
    static constexpr std::string_view null{};

    /// A sink for the inside of a quoted cell.
    struct quoted {
        text_buffer* out;
        void put(std::string_view text) const {
            put_utf8(*out, text, [](char c) { return c == '"'; }, [&](char) { out->put("\"\""); });
        }
    };

    static void put_text(text_buffer& out, std::string_view text) {
        // A spreadsheet skips white space, then runs what starts like a formula, quoted or not.
        auto const start = text.find_first_not_of(" \t\r\n");
        bool const formula = start != std::string_view::npos &&
                             std::string_view{"=+-@"}.find(text[start]) != std::string_view::npos;
        // Some spreadsheets also split at semicolons and tabs. An empty string is not a null.
        bool const quote =
            start != 0 || formula || text.find_first_of("\",;\t\r\n") != std::string_view::npos;
        if (quote) out.put(formula ? "\"'" : "\"");
        quoted{&out}.put(text);
        if (quote) out.put("\"");
    }

    template <labelled_values Sums>
    static void put_labelled(text_buffer& out, Sums const& sums) {
        out.put("\"");
        quoted inside{&out};
        json_format::put_labelled(inside, sums);
        out.put("\"");
    }
};

template <class... Fields>
constexpr auto csv_header_of(mp::mp_list<Fields...> /*fields*/) {
    constexpr std::array<std::string_view, sizeof...(Fields)> names{Fields::key...};
    constexpr std::size_t size = [&] {
        std::size_t total = 0;
        for (auto const name : names) total += name.size() + (total == 0 ? 0 : 1);
        return total;
    }();
    fixed_string<size> header;
    std::size_t at = 0;
    for (auto const name : names) {
        if (at != 0) header.put(at++, ",");
        header.put(at, name);
        at += name.size();
    }
    return header;
}

} // namespace detail

/// The header row, with no line end.
template <detail::meant_as_schema Schema>
[[nodiscard]] std::string csv_header() {
    static constexpr auto header = detail::csv_header_of(detail::field_list<Schema>{});
    return std::string{header.view()};
}

/// Appends one RFC 4180 row with no line end. Null is an empty cell, and text that a spreadsheet
/// would run as a formula gets a leading `'`. Allocates nothing once `out` has room.
template <detail::meant_as_schema Schema>
void append_csv(std::string& out, Schema const& row) {
    std::size_t const before = out.size();
    detail::text_buffer buffer{out};
    for_each_field(row, [&]<class Field>(Field, auto const& value) {
        if constexpr (Field::key != keys<Schema>.front()) buffer.put(",");
        detail::put_value<detail::csv_format>(buffer, value);
    });
    buffer.flush();
    // Readers skip a blank line, which would lose a row whose only cell is null.
    if (keys<Schema>.size() == 1 && out.size() == before) out += "\"\"";
}

template <detail::meant_as_schema Schema>
[[nodiscard]] std::string to_csv(Schema const& row) {
    std::string out;
    append_csv(out, row);
    return out;
}

} // namespace runsheet
