#pragma once
// What each label of labelled values comes to in one iteration, for the table and the sheet.
#include <runsheet/results/noise.hpp>
#include <runsheet/schema/members/labelled.hpp>
#include <runsheet/terminal/scaled.hpp>

#include <cstddef>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// One sample's sum under each label. It is NaN where that is null.
using label_sums = std::map<std::string, double>;

/// Each label's sum in each sample, which is 0 where the sample lacks it. A label that any sample
/// may hold under `(other)` is moved there in all.
inline std::map<std::string, std::vector<double>> by_label(std::vector<label_sums> const& samples) {
    std::string const other{other_label};
    std::size_t hiding = 0;
    std::map<std::string, std::size_t> shown_by_those;
    for (auto const& sample : samples) {
        if (!sample.contains(other)) continue;
        ++hiding;
        for (auto const& [label, sum] : sample) ++shown_by_those[label];
    }
    std::map<std::string, std::vector<double>> sums;
    for (std::size_t i = 0; i < samples.size(); ++i) {
        for (auto const& [label, sum] : samples[i]) {
            auto& of_label = sums[shown_by_those[label] == hiding ? label : other];
            of_label.resize(samples.size());
            of_label[i] += sum;
        }
    }
    return sums;
}

/// One label, for one iteration. Both figures are NaN if any sample's sum is.
struct label_figure {
    std::string label;
    double median;
    double mean;

    /// The median, unless that would hide what is rare.
    [[nodiscard]] bool is_rare() const { return median == 0 && mean != 0; }
    [[nodiscard]] double headline() const { return is_rare() ? mean : median; }

    [[nodiscard]] std::string text(std::string_view unit) const {
        return is_nan(mean) ? "-" : (is_rare() ? "mean " : "") + scaled(headline(), unit);
    }
};

/// The largest come first.
inline std::vector<label_figure> label_figures(std::vector<label_sums> const& samples,
                                               double iterations) {
    std::multimap<double, label_figure, std::greater<>> ranked;
    for (auto const& [label, sums] : by_label(samples)) {
        double const mean =
            std::accumulate(sums.begin(), sums.end(), 0.0) / static_cast<double>(sums.size());
        double const middle = is_nan(mean) ? mean : median(sums).value_or(mean);
        label_figure figure{label, middle / iterations, mean / iterations};
        ranked.emplace(is_nan(mean) ? 0 : figure.headline(), figure);
    }
    std::vector<label_figure> figures;
    figures.reserve(ranked.size());
    for (auto& [size, figure] : ranked) figures.push_back(std::move(figure));
    return figures;
}

} // namespace runsheet::detail
