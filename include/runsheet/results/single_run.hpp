#pragma once
// A result for something that runs once, outside any suite.
#include <runsheet/metrics/times.hpp>
#include <runsheet/record/event_sink.hpp>
#include <runsheet/results/append.hpp>
#include <runsheet/results/machine.hpp>
#include <runsheet/results/present.hpp>
#include <runsheet/results/scan.hpp>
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
    sample_set set{.passes = {{pass::untraced, {1, 1, info.after_cupti}}},
                   .warnings = info.warnings};
    for (std::size_t i = 0; i < readings.size(); ++i) {
        series& key = set.add_key(
            described[i], pass::untraced,
            i < keys<combined<WallTime, CpuTime>>.size() ? origin::harness : origin::probe_detail);
        key.first_call = readings[i].value;
        key.add(readings[i]);
        if (auto const reason = info.missing.find(key.describes.key); reason != info.missing.end())
            key.why_missing = reason->second;
    }
    sample_set whole;
    whole.add_round(std::move(set));
    return whole;
}

template <schema Measurement>
sample_set single_sample(Measurement const& measured) {
    std::vector<reading> readings;
    append_readings(readings, measured, measured.info);
    return single_sample(columns<Measurement>, readings, measured.info);
}

/// For standard error. What failed has printed the rest of its error itself.
inline std::string summary_of_one(outcome result, std::string const& results_path) {
    if (auto& error = result.line.error) error = error->substr(0, error->find('\n'));
    summary table{text_width(result.line.id), table_width(STDERR_FILENO)};
    std::string const row = table.add(table_entry::of(result));
    return row + table.closing(result.line.run, results_path);
}

/// Writes that one result. Events go to its folder for as long as it lives.
class single_run {
public:
    /// Throws if the results cannot be written, so make it before the work begins.
    single_run(std::string suite, std::string name, output_options given)
        : flags{std::move(given)}, suite_{std::move(suite)}, name_{std::move(name)} {
        flags.output_dirname = absolute_path(flags.output_dirname);
        create_file(flags.results_path(), O_RDWR | O_APPEND);
    }

    /// Gives `result` the figures of `set`, and appends it.
    void finish(sample_set const& set, outcome& result, build_info const& build,
                bool isolated) const {
        result.name(attempt_, suite_, name_, suite_ + '/' + name_);
        result.line.context = describe_context(build, result.gpus, isolated, flags);
        result.line.lost_events = logging_.lost();
        present(set, result);
        append_result(flags, result.line);
    }

    [[nodiscard]] std::string summary_of(outcome const& result) const {
        return summary_of_one(result, shown_path_);
    }

    output_options flags;

private:
    std::string shown_path_ = flags.results_path();
    std::string suite_;
    std::string name_;
    attempt_id attempt_ = attempt_id::after(latest_attempt(shown_path_), new_run_id());
    event_redirection logging_{{absolute_path(flags.output_dirname), attempt_.run,
                                suite_ + '/' + name_, attempt_.number, event_phase::first_call}};
};

} // namespace runsheet::detail
