#pragma once
// Results as runs and jobs over time.
#include <runsheet/report/selection.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::report {

/// Equal for one experiment's results in different runs. Other tools' ids name neither the program
/// nor the GPU.
inline std::string experiment_of(result const& of) {
    if (of.from == tool::runsheet) return of.id;
    return json_of(of.suite) + cell_json(value_in(of.context, "gpu")) + of.id;
}

struct run_results {
    std::string name;
    std::optional<double> began{};
    std::optional<double> ended{}; ///< When its last experiment began.
    result_list results{};

    void add(result const* each) {
        if (each->timestamp && (!began || each->timestamp < began)) began = each->timestamp;
        ended = std::max(ended, each->timestamp);
        results.push_back(each);
    }
};

/// Oldest first; runs with no date stay in the order read.
inline std::vector<run_results> runs_of(result_list const& all) {
    std::vector<run_results> runs;
    std::map<std::string, std::size_t> places;
    for (auto const* const each : all) {
        auto const [named, fresh] = places.emplace(each->run, runs.size());
        if (fresh) runs.push_back({each->run});
        runs[named->second].add(each);
    }
    std::ranges::sort(runs, [&](run_results const& one, run_results const& other) {
        return one.began != other.began ? one.began < other.began
                                        : places.at(one.name) < places.at(other.name);
    });
    return runs;
}

/// Joins runs that follow each other and share no experiment, as the partitions and programs of
/// one job do. Between two runs that do share one, a job ends at the longest pause.
inline std::vector<run_results> jobs_of(result_list const& all) {
    auto const runs = runs_of(all);
    auto const pause_before = [&](std::size_t run) {
        return runs[run].began.value_or(0) - runs[run - 1].ended.value_or(0);
    };
    std::vector<std::size_t> starts{0};
    std::map<std::string, std::size_t> last_seen;
    for (std::size_t run = 0; run < runs.size(); ++run) {
        std::size_t earliest = 0;
        for (auto const* const each : runs[run].results) {
            auto const seen = last_seen.emplace(experiment_of(*each), run).first;
            if (seen->second != run)
                earliest = std::max(earliest, std::exchange(seen->second, run) + 1);
        }
        if (earliest <= starts.back()) continue;
        starts.push_back(earliest);
        for (std::size_t start = earliest; start <= run; ++start) {
            if (pause_before(start) >= pause_before(starts.back())) starts.back() = start;
        }
    }
    std::vector<run_results> jobs;
    for (std::size_t run = 0; run < runs.size(); ++run) {
        if (std::ranges::binary_search(starts, run)) jobs.push_back({runs[run].name});
        for (auto const* const each : runs[run].results) jobs.back().add(each);
    }
    return jobs;
}

/// In the order of their runs.
inline result_list oldest_first(result_list const& all) {
    result_list ordered;
    for (auto const& run : runs_of(all))
        ordered.insert(ordered.end(), run.results.begin(), run.results.end());
    return ordered;
}

/// What the newest run that has an experiment says of it, for each experiment.
inline result_list latest_among(result_list ordered) {
    std::map<std::string, std::string> newest;
    for (auto const* const each : ordered) newest[experiment_of(*each)] = each->run;
    std::erase_if(ordered,
                  [&](auto const* each) { return newest.at(experiment_of(*each)) != each->run; });
    return ordered;
}

inline result_list latest_of(result_list const& all) { return latest_among(oldest_first(all)); }

} // namespace runsheet::detail::report
