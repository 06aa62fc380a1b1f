#pragma once
// A result for something that runs once, outside any suite.
#include <runsheet/harness/console.hpp>
#include <runsheet/harness/present.hpp>
#include <runsheet/harness/result_line.hpp>
#include <runsheet/harness/summary.hpp>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// A run of one call, which is both the first call and the only sample.
template <class Measurement>
sample_set single_sample(Measurement const& measured) {
    std::vector<reading> readings;
    append_readings(readings, measured, measured.info);
    sample_set set{.keys = {},
                   .passes = {{pass::untraced, {1, 1, measured.info.after_cupti}}},
                   .remarks = measured.info};
    for (std::size_t i = 0; i < readings.size(); ++i) {
        series& key = set.add_key(
            columns<Measurement>[i], pass::untraced,
            i < keys<combined<WallTime, CpuTime>>.size() ? origin::harness : origin::probe_detail);
        key.first_call = readings[i];
        key.add(readings[i]);
        if (auto const reason = measured.info.missing.find(key.describes.key);
            reason != measured.info.missing.end())
            key.why_missing = reason->second;
    }
    return set;
}

/// Events go to its folder for as long as it lives.
class single_run {
public:
    /// Throws if the results cannot be written, so make it before the work begins.
    single_run(std::string suite, std::string name, build_info build, options given)
        : flags{std::move(given)}, suite_{std::move(suite)},
          benchmark_{std::move(name), {}, build} {
        flags.output_dirname = absolute_path(flags.output_dirname);
        create_file(flags.results_path(), O_RDWR | O_APPEND);
    }
    single_run(single_run const&) = delete;
    single_run& operator=(single_run const&) = delete;

    /// Appends the result, and returns it with the figures of `set`.
    outcome finish(sample_set const& set, outcome result) const {
        result.lost_events = json_of(logging_.lost());
        present(set, result);
        append_result(flags, which_.id, result_line(suite_, which_, flags, attempt_, "", result));
        return result;
    }

    /// For standard error. What failed has printed the rest of its error itself.
    [[nodiscard]] std::string summary_of(outcome result) const {
        result.error.erase(std::min(result.error.size(), result.error.find('\n')));
        summary table;
        table.add(which_.id, result);
        return table.render(terminal_width(STDERR_FILENO), attempt_.run, shown_path_);
    }

    options flags;

private:
    std::string shown_path_ = flags.results_path();
    std::string suite_;
    benchmark_definition benchmark_;
    experiment which_{&benchmark_, 0, suite_ + '/' + benchmark_.name, {}};
    attempt_id attempt_{new_run_id(), new_attempt()};
    event_redirection logging_{{absolute_path(flags.output_dirname), attempt_.run, which_.id,
                                attempt_.number, "first_call"}};
};

} // namespace runsheet::detail
