#include "page/page_events.hpp"

#include <cmath>
#include <span>

namespace runsheet::detail::analyzer {

page_table table_for_page(table const& rows) {
    auto const columns = rows.columns();
    page_table shown;
    for (auto const& heading : columns) {
        shown.columns.push_back(heading.name);
        shown.units.push_back(heading.as == notation::scaled ? heading.unit : name_of(heading.as));
    }
    rows.each_row([&](std::span<shown_cell const> row) {
        auto& line = shown.rows.emplace_back();
        for (auto const& heading : columns) {
            cell const& value = row[heading.slot].value;
            bool const is_number =
                std::holds_alternative<double>(value) ||
                std::abs(number_of(value).value_or(exact_integers)) < exact_integers;
            line.push_back(is_number || is_null(value) ? value : cell_text(value));
        }
    });
    return shown;
}

} // namespace runsheet::detail::analyzer
