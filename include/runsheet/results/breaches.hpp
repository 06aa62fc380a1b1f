#pragma once
// Holds measured values to the limits that their schema declares.
#include <runsheet/format/json_value.hpp>
#include <runsheet/schema/columns.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/schema/if_used.hpp>
#include <runsheet/schema/sample_info.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

namespace runsheet::detail {

/// A sentence with the key and both values, if a sample of that many iterations is past a limit.
template <class = if_used>
inline std::optional<std::string> breach_of(column const& key, double sample,
                                            std::uint64_t iterations, bool is_one_of_many = false) {
    bool const counts = key.combines_as == kind::counter;
    double const value = counts ? sample / static_cast<double>(iterations) : sample;
    auto const least = key.limits.least, most = key.limits.most;
    if (!is_finite(value)) return concat({key.key, " is NaN or infinite, and has a limit"});
    // A sum of floats, divided again, is not quite what was added. The allowance for that stops at
    // 1.2% for a `float`, or a long sample could breach no limit.
    double const slack =
        1e-15 + key.limits.rounding * (counts ? std::min(static_cast<double>(iterations), 1e5) : 1);
    auto const is_past = [&](double above, double below) {
        return above - below > slack * std::abs(above);
    };
    bool const too_high = most && is_past(value, *most);
    if (!too_high && !(least && is_past(*least, value))) return std::nullopt;
    return concat({key.key, " is ", json_of(value),
                   is_one_of_many ? " in an iteration"
                   : counts       ? " for each iteration"
                                  : "",
                   ", and must be ",
                   least == most ? "exactly "
                   : too_high    ? "at most "
                                 : "at least ",
                   json_of(too_high ? most : least)});
}

/// For a timed run, which has no experiment to fail.
template <schema Schema>
void warn_of_breaches(Schema const& row, sample_info& info) {
    visit_fields<Schema>([&]<class Field>(Field) {
        if constexpr (limits_of<Field>.any()) {
            auto const value = Field::number(row);
            if (auto const breach = value ? breach_of(column_of<Field>(), *value, 1) : std::nullopt)
                info.warn(*breach);
        }
    });
}

} // namespace runsheet::detail
