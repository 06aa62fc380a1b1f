#pragma once
// Tells the events of a round that was cut off, and then taken again, from those that count.
#include "model/result.hpp"

#include <runsheet/metrics/cut_off.hpp>

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace runsheet::detail::analyzer {

class cut_off_rounds {
public:
    /// Such a file must be read before the others.
    static bool are_listed_in(std::string const& path) {
        return path.find(cut_off_table.view(), path.rfind('/') + 1) != std::string::npos;
    }

    /// False too for a row that says when a round was cut off, which it takes note of.
    bool counts(event const& row) {
        bool const is_note = row.table == cut_off_table.view();
        if (!is_note && spans_.empty()) return true;
        auto const moment = [&](std::string_view key) {
            return number_of(value_in(row.values, key)).value_or(0);
        };
        std::string const attempt = attempt_name(cell_text(value_in(row.values, "run")),
                                                 cell_text(value_in(row.values, "experiment")),
                                                 value_in(row.values, "attempt"));
        double const time = moment("time");
        if (is_note) spans_.emplace(attempt, std::pair{moment(key_of<&CutOff::since>), time});
        auto const [first, last] = spans_.equal_range(attempt);
        return !is_note && std::none_of(first, last, [&](auto const& span) {
            return span.second.first < time && time <= span.second.second;
        });
    }

private:
    std::multimap<std::string, std::pair<double, double>> spans_; ///< By attempt.
};

} // namespace runsheet::detail::analyzer
