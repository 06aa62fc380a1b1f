#pragma once
// What the page's scripts are told. It is written as JSON, and they know it as `report`.
#include "model/result.hpp"

#include <boost/describe/class.hpp>

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace runsheet::detail::analyzer {

/// The one figure of a key that a history draws.
struct page_figure {
    std::string key;
    std::string unit;
    std::optional<double> value;
};
BOOST_DESCRIBE_STRUCT(page_figure, (), (key, unit, value))

/// A key of a latest result, with how its samples spread.
struct page_metric : page_figure {

    std::optional<double> count; ///< The samples that are numbers.
    std::size_t taken;
    std::optional<double> std, p95, q1, q3;
    std::vector<double> samples;
};
BOOST_DESCRIBE_STRUCT(page_metric, (page_figure), (count, taken, std, p95, q1, q3, samples))

/// What a result's time is made of.
struct page_costs {
    std::vector<std::array<cell, 2>> kernels, operators; ///< Each as `[name, cost]`.
    /// Each as `[the rest of its path, cost, how many callers it shares with the one before]`.
    std::vector<std::array<cell, 3>> stacks, first_call_stacks;
    std::string stack_unit;
};
BOOST_DESCRIBE_STRUCT(page_costs, (), (kernels, operators, stacks, first_call_stacks, stack_unit))

/// Axes or a context, each as `[name, text, whether it is a number]`.
using page_values = std::vector<std::array<cell, 3>>;

/// One attempt at an experiment.
struct page_result {
    std::string id;
    bool latest;
    detail::status status;
    std::string suite, benchmark;
    page_values axes;
    std::string error, output, commit;
    by_name<std::string> missing;
    std::string clock;
    std::optional<double> compile; ///< In seconds.
    std::vector<warning> warnings;
    page_values context;
    std::vector<std::variant<page_figure, page_metric>> metrics{};

    std::optional<std::size_t> run{}, machine{}; ///< Positions in those lists of the page.
    std::optional<std::string> run_name{};       ///< In their place, for one that was retried.
    std::optional<std::string> identity{};       ///< Only of a latest one, as is the next.
    std::optional<page_costs> costs{};
    bool in_last_batch = false;
};
BOOST_DESCRIBE_STRUCT(page_result, (),
                      (id, latest, status, suite, benchmark, axes, error, output, commit, missing,
                       clock, compile, warnings, context, metrics, run, machine, run_name, identity,
                       costs, in_last_batch))

/// One of the runs, which are listed from the oldest.
struct page_run {
    std::string name;
    std::optional<double> began;
};
BOOST_DESCRIBE_STRUCT(page_run, (), (name, began))

/// Rows under their columns' names. An integer that JavaScript would round is text.
struct page_table {
    std::vector<std::string> columns;
    std::vector<std::vector<cell>> rows;
    std::vector<std::string> units; ///< For each column.
};
BOOST_DESCRIBE_STRUCT(page_table, (), (columns, rows, units))

/// What a command of the analyzer says.
struct page_answer : page_table {
    std::vector<std::string> notes;
    int status;
    std::vector<std::string> row_units{}; ///< Of `old` and `new`, where it has those columns.
};
BOOST_DESCRIBE_STRUCT(page_answer, (page_table), (notes, status, row_units))

/// What a new result was compared with.
struct page_pair {
    std::string id;                 ///< Of its rows in the comparison.
    std::string identity;           ///< Of the new result.
    std::size_t old_runs, new_runs; ///< Behind the figures of those rows.
    page_costs old_costs;
};
BOOST_DESCRIBE_STRUCT(page_pair, (), (id, identity, old_runs, new_runs, old_costs))

/// What `compare` says.
struct page_comparison : page_answer {
    std::vector<page_pair> pairs;
};
BOOST_DESCRIBE_STRUCT(page_comparison, (page_answer), (pairs))

/// The last rows of an event table.
struct page_event_table : page_table {
    std::string name;
    std::size_t total;
};
BOOST_DESCRIBE_STRUCT(page_event_table, (page_table), (name, total))

/// A file that an event links to: its text if the page had room, and otherwise the way to it.
struct page_artifact {
    std::optional<std::string> path;
    std::optional<std::string> text{};
};
BOOST_DESCRIBE_STRUCT(page_artifact, (), (path, text))

/// All of it.
struct page_data {
    std::string title;
    std::vector<page_result> results{}, retried{};
    std::vector<page_run> runs{};
    std::vector<std::string> machines{};
    page_answer history{}, compiles{};
    std::optional<page_comparison> comparison{};
    std::vector<page_event_table> events{};
    by_name<page_artifact> artifacts{}; ///< By link.
};
BOOST_DESCRIBE_STRUCT(page_data, (),
                      (title, results, retried, runs, machines, history, compiles, comparison,
                       events, artifacts))

} // namespace runsheet::detail::analyzer
