#pragma once
#include <runsheet/record/event_sink.hpp>
#include <runsheet/results/append.hpp>
#include <runsheet/results/machine.hpp>
#include <runsheet/results/present.hpp>
#include <runsheet/results/scan.hpp>
#include <runsheet/results/single_sample.hpp>

#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// Writes the result of something that runs once. Events go to its folder for as long as it lives.
class single_run {
public:
    /// Throws if the results cannot be written, so make it before the work begins.
    single_run(std::string suite, std::string name, output_options given)
        : flags{std::move(given)}, suite_{std::move(suite)}, name_{std::move(name)} {
        flags.output_dirname = absolute_path(flags.output_dirname);
        create_file(flags.results_path(), O_RDWR | O_APPEND);
    }

    /// Gives `result` the figures of `measured`, and appends it.
    template <schema Measurement>
    void finish(Measurement const& measured, outcome& result) const {
        std::vector<reading> readings;
        sample_info info = measured.info;
        append_readings(readings, measured, info);
        sample_set const set = single_sample(columns<Measurement>, readings, info);
        result.name(attempt_, suite_, name_, suite_ + '/' + name_);
        result.line.context = describe_context({}, result.gpus, /*isolated=*/true, flags);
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

} // namespace runsheet::detail::analyzer
