#pragma once
// A schema on one line, for people.
#include <runsheet/format/json.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/schema/fields.hpp>
#include <runsheet/terminal/printable.hpp>
#include <runsheet/terminal/scaled.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace runsheet {
namespace detail {

template <class T>
std::string readable(T const& value, [[maybe_unused]] std::string_view unit) {
    std::string text;
    if constexpr (quantity<T>) {
        return is_finite(detail::to_number(value)) ? scaled(to_double(value), unit) : "-";
    } else if constexpr (std::same_as<T, std::nullopt_t>) {
        return "-";
    } else if constexpr (labelled_values<T>) {
        for (auto const& [label, sum] : value)
            append(text, {text.empty() ? "" : ", ", printable(label), ": ", readable(sum, unit)});
        return concat({"{", text, "}"});
    } else {
        append_json_value(text, value);
        return printable(text);
    }
}

} // namespace detail

/// Such as `wait=1.50 ms, sent=64.0 KiB, energy=-`, with no line end. Its wording may change.
template <detail::meant_as_schema Schema>
[[nodiscard]] std::string to_text(Schema const& row) {
    std::string line;
    for_each_field(row, [&](auto field, auto const& value) {
        std::string_view name = field.key;
        if (name.ends_with('_' + std::string{field.unit}))
            name.remove_suffix(field.unit.size() + 1);
        line.append(line.empty() ? "" : ", ").append(name).append("=") +=
            detail::readable(value, field.unit);
    });
    return line;
}

} // namespace runsheet
