#pragma once
// Where each experiment changed over many runs, for `history` and the report.
#include "output/table.hpp"
#include "trends/machines.hpp"
#include "trends/series.hpp"

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// Keeps the draws of each result and few of its samples, so that a long history fits in memory.
class run_history {
public:
    explicit run_history(gate_options options) : options_{std::move(options)} {}

    /// Returns the position of its machine in `machine_names`.
    std::size_t add(result measured);
    /// Takes back the n-th result.
    void withdraw(std::size_t place) { withdrawn_.insert(&origins_.at(place)); }

    [[nodiscard]] std::vector<std::string> machine_names() const { return machines_.names(); }
    [[nodiscard]] answer changes();

private:
    /// One invocation of a suite.
    struct run {
        std::string name;
        std::optional<double> place_in_time;
        std::string commit;
        std::size_t rank = 0; ///< In the history, once that is known.
    };

    /// One figure of one experiment, on all machines.
    struct figure_series {
        wanted_figure wanted{};
        /// Without samples, as its latest result describes it, and with the traits of them all.
        metric key{};
        std::optional<double> described_at{};
        std::vector<std::pair<run_origin const*, level>> points{};
    };

    struct experiment_history {
        std::string id{};
        std::map<std::string, figure_series> series{}; ///< By all that a figure's meaning rests on.
        std::vector<run_origin const*> failures{};
        std::map<std::string, std::vector<run_origin const*>> lacking{}; ///< By what `--key` says.
        std::size_t skips = 0;
    };

    /// What the search has found so far, and what it has had to leave.
    struct search_progress {
        table rows;
        std::size_t searched = 0;
        std::size_t lost = 0;
    };

    void add_point(experiment_history& to, result const& measured, wanted_figure const& wanted);
    void rank_runs();
    void add_changes(experiment_history& of, search_progress& into) const;
    /// With a point for each run that is `without` it, in the order of the history.
    [[nodiscard]] std::vector<series_point>
    points_of(figure_series& of, std::vector<run_origin const*> const& without) const;
    [[nodiscard]] entries row_for(series_change change, std::span<series_point const> points,
                                  std::string const& machine) const;

    gate_options options_;
    machines machines_;
    std::vector<std::string> machine_names_;
    std::map<std::string, std::size_t> run_numbers_;
    std::vector<run> runs_;
    std::deque<run_origin> origins_;
    std::map<std::string, entries> contexts_; ///< Each once, by its JSON.
    std::set<run_origin const*> withdrawn_;
    std::map<std::string, experiment_history> experiments_;
    std::set<std::string> keys_found_;
};

} // namespace runsheet::detail::analyzer
