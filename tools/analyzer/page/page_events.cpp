#include "page/page_events.hpp"

#include <range/v3/view/transform.hpp>

#include <cmath>
#include <span>

namespace runsheet::detail::analyzer {

json_object page_table(table const& rows) {
    auto const columns = rows.columns();
    std::vector<std::vector<cell>> lines;
    rows.each_row([&](std::span<shown_cell const> row) {
        auto& line = lines.emplace_back();
        for (auto const& heading : columns) {
            cell const& value = row[heading.slot].value;
            bool const as_text = std::holds_alternative<json_text>(value) ||
                                 std::holds_alternative<label_amounts>(value) ||
                                 (!std::holds_alternative<double>(value) &&
                                  std::abs(number_of(value).value_or(0)) >= exact_integers);
            line.push_back(as_text ? cell_text(value) : value);
        }
    });
    return json_object{}
        .add("columns", columns | ranges::views::transform(&table_heading::name))
        .add("rows", lines);
}

} // namespace runsheet::detail::analyzer
