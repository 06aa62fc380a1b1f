#pragma once
// A result for something that runs once, outside any suite.
#include <runsheet/metrics/times.hpp>
#include <runsheet/results/present.hpp>
#include <runsheet/results/summary.hpp>
#include <runsheet/terminal/console.hpp>

#include <span>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// A run of one call, which is both the first call and the only sample. The clocks' keys come
/// first.
inline sample_set single_sample(std::span<column const> described,
                                std::vector<reading> const& readings, sample_info const& info) {
    sample_set set{.passes = {{pass::untraced, {1, 1, info.after_cupti}}}};
    for (auto const& text : info.warnings) set.warn(text);
    for (std::size_t i = 0; i < readings.size(); ++i) {
        series& key = set.add_key(
            described[i], pass::untraced,
            i < keys<combined<WallTime, CpuTime>>.size() ? origin::harness : origin::probe_detail);
        key.first_call = readings[i].value;
        key.add(readings[i]);
        key.take_reason(info);
    }
    sample_set whole;
    whole.add_round(std::move(set));
    return whole;
}

/// For standard error. What failed has printed the rest of its error itself.
inline std::string summary_of_one(outcome result, std::string const& results_path) {
    if (auto& error = result.line.error) error = error->substr(0, error->find('\n'));
    summary table{text_width(result.line.id), table_width(STDERR_FILENO)};
    std::string const row = table.add(table_entry::of(result));
    return row + table.closing(result.line.run, results_path);
}

} // namespace runsheet::detail
