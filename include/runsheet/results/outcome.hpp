#pragma once
// What came of one experiment.
#include <runsheet/metrics/gpu_conditions.hpp>
#include <runsheet/results/result_line.hpp>
#include <runsheet/terminal/row_printer.hpp>

#include <algorithm>
#include <boost/describe/class.hpp>
#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// Since the epoch.
inline std::int64_t microseconds_now() {
    auto const now = floor<std::chrono::microseconds>(std::chrono::system_clock::now());
    return now.time_since_epoch().count();
}

/// One try at one experiment. Its result and its events carry `run` and `number`.
struct attempt_id {
    std::string run{};
    std::int64_t began = 0;  ///< In microseconds since the epoch.
    std::int64_t number = 0; ///< The same, unless the clock was set back.

    /// Begins now, with a number above `latest` whatever the clock says.
    static attempt_id after(std::int64_t latest, std::string run) {
        std::int64_t const began = microseconds_now();
        return {std::move(run), began, std::max(began, latest + 1)};
    }
};
BOOST_DESCRIBE_STRUCT(attempt_id, (), (run, began, number))

/// A result, with what the terminal shows of it.
struct outcome {
    result_line line{};
    GpuContext gpus{};
    std::vector<std::string> not_measured{};
    std::vector<shown_value> shown{};
    by_name<std::string> shown_below{}; ///< Each gets a line under the row.
    /// Seconds of samples in an average round, where the time budget decided that.
    std::optional<double> round_time{};
    std::optional<double> time{}; ///< The median for one iteration, by the experiment's clock.
    std::map<std::int64_t, double> time_by_turn{};

    /// For any status but `ok`.
    void end_as(status how, std::string why) {
        line.status = how;
        line.error = std::move(why);
    }

    void name(attempt_id const& attempt, std::string suite, std::string benchmark, std::string id) {
        line.run = attempt.run;
        line.attempt = attempt.number;
        line.timestamp = decltype(line.timestamp){std::chrono::microseconds{attempt.began}};
        line.suite = std::move(suite);
        line.benchmark = std::move(benchmark);
        line.id = std::move(id);
    }
};

} // namespace runsheet::detail
