#pragma once
// The lines under a row of the table that show its labelled values.
#include <runsheet/results/label_figures.hpp>
#include <runsheet/results/table_row.hpp>

#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <vector>

namespace runsheet::detail {

inline std::vector<label_figure> label_figures(series const& key, double iterations) {
    std::vector<label_sums> samples;
    for (auto const& value : key.values) {
        if (is_null(value)) continue;
        label_sums& sums = samples.emplace_back();
        for (auto const& [label, sum] : value.by_label)
            sums[label] =
                sum.digits.empty() ? std::numeric_limits<double>::quiet_NaN() : sum.nearest;
    }
    return label_figures(samples, iterations);
}

/// A line for each of a key's largest labels, and one for the sum of the rest.
inline by_name<std::string> label_lines(sample_set const& set) {
    constexpr std::size_t most_lines = 10, longest_label = 60;
    by_name<std::string> lines;
    for (auto const& key : set.keys) {
        if (key.describes.combines_as != kind::tally || key.values.empty()) continue;
        std::string const heading = heading_of(key.describes);
        auto const figures = label_figures(key, set.iterations_of(key));
        std::size_t const shown = figures.size() > most_lines ? most_lines - 1 : figures.size();
        for (auto const& one : std::span{figures}.first(shown)) {
            lines.emplace_back(heading + '[' + printable(one.label.substr(0, longest_label)) +
                                   (one.label.size() > longest_label ? "...]" : "]"),
                               one.text(key.describes.unit));
        }
        if (shown == figures.size()) continue;
        double rest = 0;
        for (auto const& one : std::span{figures}.subspan(shown)) rest += one.headline();
        lines.emplace_back(heading + ", " + std::to_string(figures.size() - shown) + " more labels",
                           label_figure{{}, rest, rest}.text(key.describes.unit));
    }
    return lines;
}

} // namespace runsheet::detail
