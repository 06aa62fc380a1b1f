#pragma once
// Rows of a fixed shape, which are described structs, as a table takes them.
#include "model/cell.hpp"

#include <algorithm>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail::analyzer {

/// A number that a table for people shows in `unit`, or in another notation.
struct amount {
    std::optional<double> value{};
    std::string unit{};
    notation as = notation::scaled;
};

/// A text that is blank, and not `-`, where there is none.
struct note_text {
    std::string text{};
};

/// A number that is a text already.
struct figure_text {
    std::string text{};
};

/// An entry for each member that is not `left_out`. An empty text is null, and a name loses its
/// last `_`, so that it can be a keyword.
template <described_struct Row>
entries entries_of(Row const& row, std::vector<std::string_view> const& left_out = {}) {
    entries all;
    mp::mp_for_each<public_members<Row>>([&](auto member) {
        std::string name = member.name;
        if (name.ends_with('_')) name.pop_back();
        if (std::ranges::count(left_out, name) != 0) return;
        auto const& value = row.*member.pointer;
        using type = std::remove_cvref_t<decltype(value)>;
        if constexpr (std::same_as<type, amount>) {
            all.push_back({name, real_cell(value.value), value.unit, value.as});
        } else if constexpr (std::same_as<type, note_text>) {
            all.push_back({name, text_cell(value.text), {}, notation::note});
        } else if constexpr (std::same_as<type, figure_text>) {
            all.push_back({name, text_cell(value.text), {}, notation::figure});
        } else if constexpr (std::same_as<type, cell>) {
            all.push_back({name, value});
        } else if constexpr (std::integral<type>) {
            all.push_back({name, count_cell(value), {}, notation::exact});
        } else {
            all.push_back({name, text_cell(value)});
        }
    });
    return all;
}

} // namespace runsheet::detail::analyzer
