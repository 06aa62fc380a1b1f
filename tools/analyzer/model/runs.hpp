#pragma once
// Results as runs and batches over time.
#include "model/selection.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// Equal for one experiment's results in different runs. Other tools' ids name neither the program
/// nor the GPU.
std::string experiment_of(result const& of);

/// The same, but with its `machine`.
inline std::string experiment_here(result const& of) {
    return experiment_of(of) + '\n' + of.machine;
}

/// Gives a result its `machine` if its host ran the experiment again after another host had. Such
/// hosts work side by side, where others only replace each other.
void name_machines(std::vector<result*> const& all);

/// The results of one run, or of one batch.
struct run_results {
    std::string name;
    std::optional<double> began{};
    std::optional<double> first_place{}; ///< The least `place_in_time`.
    std::optional<double> last_place{};
    result_list results{};

    void add(result const* measured) {
        auto const place = place_in_time(*measured);
        if (place && (!first_place || place < first_place)) {
            first_place = place;
            began = measured->timestamp;
        }
        last_place = std::max(last_place, place);
        results.push_back(measured);
    }
};

/// Oldest first; runs with no date stay in the order read.
std::vector<run_results> runs_of(result_list const& all);

/// Joins runs that follow each other and share no experiment, as the partitions and programs of
/// one batch do. Between two runs that do share one, a batch ends at the longest pause.
std::vector<run_results> batches_of(result_list const& all);

/// In the order of their runs.
result_list oldest_first(result_list const& all);

/// A run's results of one experiment stand side by side, unless this is equal. Then one repeats the
/// other, as Google Benchmark's files of one second do, which get one run name.
std::string share_of(result const& of);

/// What the newest run that has an experiment says of it, for each experiment.
result_list latest_among(result_list ordered);

inline result_list latest_of(result_list const& all) { return latest_among(oldest_first(all)); }

} // namespace runsheet::detail::analyzer
