#pragma once
// What each label of labelled values comes to in one iteration, for the table and the sheet.
#include <runsheet/results/metric.hpp>
#include <runsheet/results/noise.hpp>
#include <runsheet/schema/members/labelled.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// One label's sum in each sample that is not null, which is 0 where the sample lacks it.
struct label_samples {
    std::string label;
    std::vector<double> sums{};
    bool has_null = false;
};

/// In byte order. A label that any sample may hold under `(other)` is moved there in all.
inline std::vector<label_samples> by_label(metric const& key) {
    std::string const other{other_label};
    std::size_t samples = 0, hiding = 0;
    std::map<std::string, std::size_t> shown_by_those;
    for (auto const& sample : key.cells) {
        auto const* const held = std::get_if<label_amounts>(&sample);
        if (held == nullptr) continue;
        ++samples;
        if (std::ranges::none_of(held->amounts,
                                 [&](auto const& one) { return one.first == other; }))
            continue;
        ++hiding;
        for (auto const& [label, sum] : held->amounts) ++shown_by_those[label];
    }
    std::vector<label_samples> all;
    std::size_t position = 0;
    for (auto const& sample : key.cells) {
        auto const* const held = std::get_if<label_amounts>(&sample);
        if (held == nullptr) continue;
        for (auto const& [label, sum] : held->amounts) {
            std::string const& name = shown_by_those[label] == hiding ? label : other;
            auto found = std::ranges::lower_bound(all, name, {}, &label_samples::label);
            if (found == all.end() || found->label != name)
                found = all.insert(found, {name, std::vector<double>(samples)});
            found->sums[position] += static_cast<double>(sum.value_or(0));
            found->has_null = found->has_null || !sum;
        }
        ++position;
    }
    return all;
}

/// One label, for one iteration. Both figures are empty if any sample's sum is.
struct label_figure {
    std::string label;
    std::optional<double> median{};
    std::optional<double> mean{};
};

/// The largest come first.
inline std::vector<label_figure> figures_by_label(metric const& key) {
    std::vector<label_figure> ranked;
    for (auto& [label, sums, has_null] : by_label(key)) {
        double const iterations = key.iterations.value_or(1);
        label_figure figure{std::move(label), median(sums).value_or(0) / iterations,
                            mean(sums).value_or(0) / iterations};
        if (has_null) figure.median.reset(), figure.mean.reset();
        auto const smaller = std::ranges::partition_point(
            ranked, [&](label_figure const& one) { return one.mean >= figure.mean; });
        ranked.insert(smaller, std::move(figure));
    }
    return ranked;
}

} // namespace runsheet::detail
