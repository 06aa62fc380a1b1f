#pragma once
// From a suite and a command line to the list of experiments.
#include <runsheet/format/lists.hpp>
#include <runsheet/harness/options.hpp>
#include <runsheet/results/result.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/suite/definition.hpp>
#include <runsheet/terminal/id_pattern.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace runsheet::detail {

inline constexpr std::uint64_t most_threads = 4096;

/// One benchmark at one combination of its axes' values.
struct experiment {
    benchmark_definition const* benchmark;
    std::size_t index; ///< Among all the suite's experiments, before any filter.
    std::string id;
    std::vector<coordinate> at;

    /// Its id with no value for one axis, which it shares with those that differ only there.
    [[nodiscard]] std::string id_across(std::string const& axis_name) const {
        std::size_t name_end = id.size();
        std::string rest;
        for (auto const& [name, value] : at) {
            name_end -= name.size() + value.text.size() + 2;
            if (name != axis_name) append(rest, {"/", name, "=", value.text});
        }
        return id.substr(0, name_end) + rest;
    }

    /// The same for a baseline and all its variants, and for nothing else.
    [[nodiscard]] std::string variants_id() const {
        return benchmark->baseline ? id_across(benchmark->baseline->axis) : id;
    }

    [[nodiscard]] bool is_baseline() const {
        auto const& baseline = benchmark->baseline;
        return baseline &&
               read_axis(at, baseline->axis, rules_for<std::string>).text == baseline->value.text;
    }
};

/// Says whose result it is.
inline void name_result(result& of, suite_definition const& suite, experiment const& which) {
    of.suite = suite.name;
    of.benchmark = which.benchmark->name;
    of.id = which.id;
    for (auto const& [axis, value] : which.at) of.axes.push_back({axis, value.typed});
}

/// A baseline, first, and its variants; or one experiment that has none.
using variant_set = std::vector<experiment const*>;

/// In the order of their first experiments.
inline std::vector<variant_set> variant_sets(std::vector<experiment> const& chosen) {
    std::vector<variant_set> sets;
    std::map<std::string, std::size_t> places;
    for (auto const& which : chosen) {
        std::size_t place = sets.size();
        if (which.benchmark->baseline)
            place = places.emplace(which.variants_id(), place).first->second;
        variant_set& set = place == sets.size() ? sets.emplace_back() : sets[place];
        set.insert(which.is_baseline() ? set.begin() : set.end(), &which);
    }
    return sets;
}

inline std::size_t count_combinations(benchmark_definition const& benchmark) {
    std::size_t count = 1;
    for (auto const& axis : benchmark.axes) {
        if (!axis.follows_previous)
            count = std::min(count * axis.values.size(), most_experiments + 1);
    }
    return count;
}

/// The last axis varies fastest.
inline experiment make_experiment(suite_definition const& suite,
                                  benchmark_definition const& benchmark, std::size_t first_index,
                                  std::size_t combination) {
    experiment point{
        &benchmark, first_index + combination, concat({suite.name, "/", benchmark.name}), {}};
    std::size_t stride = count_combinations(benchmark);
    for (auto const& axis : benchmark.axes) {
        if (!axis.follows_previous) stride /= axis.values.size();
        auto const& value = axis.values[combination / stride % axis.values.size()];
        append(point.id, {"/", axis.name, "=", value.text});
        point.at.push_back({axis.name, value});
    }
    return point;
}

/// Makes only the one, so that a child's work does not grow with the suite.
inline std::optional<experiment> experiment_at(suite_definition const& suite, std::size_t index) {
    std::size_t first = 0;
    for (auto const& benchmark : suite.benchmarks) {
        std::size_t const count = count_combinations(benchmark);
        if (index - first < count) return make_experiment(suite, benchmark, first, index - first);
        first += count;
    }
    return std::nullopt;
}

inline void check_definitions(suite_definition const& suite) {
    if (suite.benchmarks.empty())
        fail<std::invalid_argument>({"suite ", suite.name, " has no benchmarks"});
    std::set<std::string> names;
    std::size_t total = 0;
    for (auto const& benchmark : suite.benchmarks) {
        if (!names.insert(benchmark.name).second) {
            fail<std::invalid_argument>(
                {"two benchmarks are named ", benchmark.name, "; rename one"});
        }
        std::set<std::string> axes;
        for (auto const& axis : benchmark.axes) {
            std::string const subject = concat({"axis ", axis.name, " of ", benchmark.name});
            if (!axes.insert(axis.name).second)
                fail<std::invalid_argument>({subject, " is given twice"});
            if (axis.values.empty()) fail<std::invalid_argument>({subject, " has no values"});
            if (!benchmark.has_threads || axis.name != threads_axis) continue;
            for (auto const& value : axis.values) {
                auto const count = parse_plain<std::uint64_t>(value.text);
                if (count >= 1U && count <= most_threads) continue;
                fail<std::invalid_argument>({subject, " takes 1 to 4,096, not ", value.text});
            }
        }
        total += count_combinations(benchmark);
    }
    if (total > most_experiments) {
        throw std::invalid_argument{
            "the suite has over 1,000,000 experiments; give its axes fewer values"};
    }
}

inline std::vector<experiment> all_experiments(suite_definition const& suite) {
    check_definitions(suite);
    std::vector<experiment> all;
    std::set<std::string> ids; // As written, where invalid bytes are all alike.
    for (auto const& benchmark : suite.benchmarks) {
        std::size_t const first = all.size();
        for (std::size_t i = 0, count = count_combinations(benchmark); i < count; ++i) {
            all.push_back(make_experiment(suite, benchmark, first, i));
            if (ids.insert(json_of(all.back().id)).second) continue;
            fail<std::invalid_argument>(
                {"two experiments have the id ", all.back().id, "; an axis repeats a value"});
        }
    }
    return all;
}

/// Marks the experiments that any of `patterns` matches. With `must_match`, each has to match one.
inline std::vector<bool> matches(std::vector<experiment> const& all,
                                 std::vector<std::string> const& patterns, std::string const& flag,
                                 bool must_match) {
    std::vector<bool> marked(all.size());
    for (auto const& pattern : patterns) {
        bool found = false;
        id_pattern const expression{flag, pattern};
        for (auto const& candidate : all) {
            if (expression.matches(candidate.id)) marked[candidate.index] = found = true;
        }
        if (found || !must_match) continue;
        std::vector<std::string> ids(all.size());
        std::ranges::transform(all, ids.begin(), &experiment::id);
        fail<std::invalid_argument>(
            {flag, " ", pattern, " matches nothing; the ids are ", first_few(ids, 12)});
    }
    return marked;
}

/// A partition may be empty, but a filter may not. Variants stay with their baseline.
inline std::vector<experiment> select_experiments(suite_definition const& suite,
                                                  options const& flags) {
    auto all = all_experiments(suite);
    auto const kept = matches(all, flags.filters, "--filter", true);
    auto const dropped = matches(all, flags.excludes, "--exclude", false);
    std::vector<experiment> chosen;
    std::map<std::string, std::size_t> dealt;
    for (auto& candidate : all) {
        if ((!flags.filters.empty() && !kept[candidate.index]) || dropped[candidate.index])
            continue;
        if (auto const& why = candidate.benchmark->mistake; !why.empty())
            fail<std::invalid_argument>(
                {"cannot run the benchmark ", candidate.benchmark->name, ": ", why});
        std::size_t const turn = dealt.emplace(candidate.variants_id(), dealt.size()).first->second;
        if (turn % flags.total_partitions == flags.partition_id)
            chosen.push_back(std::move(candidate));
    }
    if (dealt.empty())
        throw std::invalid_argument{"--exclude leaves nothing to run; see --list without it"};
    return chosen;
}

} // namespace runsheet::detail
