#pragma once
// Where each experiment changed over many runs, for `history` and the report.
#include "judge/conditions.hpp"
#include "judge/finding.hpp"
#include "output/table.hpp"
#include "trends/machines.hpp"

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// Keeps one figure of each key of each result, so that any number of them fit in memory.
class run_history {
public:
    explicit run_history(gate_options options) : options_{std::move(options)} {}

    /// Returns the position of its machine in `machine_names`.
    std::size_t add(result const& measured);
    /// Takes back the n-th result.
    void withdraw(std::size_t place) { withdrawn_.insert(place); }

    [[nodiscard]] std::vector<std::string> machine_names() const { return machines_.names(); }
    [[nodiscard]] answer changes() const;

private:
    /// One invocation of a suite.
    struct run {
        std::string name;
        std::optional<double> place_in_time;
    };

    /// Where one result comes from.
    struct origin {
        std::size_t run;
        std::size_t machine;
        std::string commit;
    };

    /// What one result has of one key.
    struct point {
        std::size_t origin;
        std::optional<double> middle{}; ///< Empty if the key is null or incomplete.
        std::optional<double> mean{};
        std::optional<double> slowness{}; ///< The logarithm of its reference time.
        bool is_all_zero = false;
    };

    /// One key of one experiment, on all machines.
    struct key_series {
        std::string id{};
        std::string name{};
        /// Without samples, as its latest result describes it, and with the traits of them all.
        metric key{};
        std::optional<double> described_at{};
        bool is_wanted = false;
        std::vector<point> points{};
    };

    void add_points(result const& measured);
    /// Adds its first call too, where `compare` would take that. False if the result has neither.
    bool add_key(result const& measured, std::string const& name);
    /// False if the result lacks that number. A series is searched if any point `is_wanted`.
    bool add_point(result const& measured, std::string const& name, bool is_wanted);
    /// Such as `clock_mhz differs: 1500 against 1250`. Empty if nothing is known to differ.
    [[nodiscard]] std::string change_in_conditions(std::size_t before, std::size_t after) const;
    /// Each of `points` has a figure.
    void add_changes(key_series const& of, std::vector<point> const& points,
                     std::string const& machine, std::vector<entries>& rows) const;

    gate_options options_;
    machines machines_;
    std::map<std::string, std::size_t> run_numbers_;
    std::vector<run> runs_;
    std::vector<origin> origins_;
    std::map<std::size_t, conditions> conditions_; ///< By origin, for those that tell of any.
    std::set<std::size_t> withdrawn_;
    std::map<std::string, std::map<std::string, key_series>> series_; ///< By experiment and key.
    std::set<std::string> keys_found_;
};

} // namespace runsheet::detail::analyzer
