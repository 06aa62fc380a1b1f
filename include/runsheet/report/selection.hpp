#pragma once
// Which results a command looks at.
#include <runsheet/harness/console.hpp>
#include <runsheet/harness/options.hpp>
#include <runsheet/report/load.hpp>
#include <runsheet/report/result.hpp>
#include <runsheet/report/text.hpp>

#include <algorithm>
#include <map>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/reverse.hpp>
#include <regex>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::report {

/// An axis, a label, or one of the things that every result has. Empty if there is none such.
inline std::optional<cell> property_of(result const& of, std::string_view name) {
    if (name == "id") return of.id;
    if (name == "run") return of.run;
    if (name == "status") return name_of(of.how);
    if (name == "suite") return of.suite;
    if (name == "benchmark") return of.benchmark;
    for (auto const& [prefix, all] : {std::pair{"", &of.axes},
                                      {"", &of.context},
                                      {"", &of.labels},
                                      {"axis_", &of.axes},
                                      {"label_", &of.labels}}) {
        for (auto const& each : *all) {
            if (prefix + each.name == name) return each.value;
        }
    }
    return std::nullopt;
}

class selection {
public:
    void add_pattern(std::string const& flag, std::string const& pattern, bool keeps) {
        try {
            (keeps ? filters_ : excludes_).emplace_back(pattern);
        } catch (std::regex_error const& error) {
            throw std::invalid_argument{
                flag + ' ' + pattern + " is not an ECMAScript regular expression: " + error.what()};
        }
        described_ += ' ' + flag + ' ' + pattern;
    }

    /// Values of one name are alternatives.
    void add_condition(std::string const& flag, std::string const& text) {
        auto const [name, value] = split_pair(flag, "NAME=VALUE", text);
        conditions_[name].insert(value);
        described_ += ' ' + flag + ' ' + text;
    }

    [[nodiscard]] bool empty() const { return described_.empty(); }
    /// The flags, each after a space.
    [[nodiscard]] std::string const& described() const { return described_; }

    [[nodiscard]] bool keeps(result const& each) const {
        // std::regex recurses for each character.
        auto const matches = [&](std::regex const& pattern) {
            return std::regex_search(each.id.substr(0, 4096), pattern);
        };
        return (filters_.empty() || std::ranges::any_of(filters_, matches)) &&
               std::ranges::none_of(excludes_, matches) &&
               std::ranges::all_of(conditions_, [&](auto const& condition) {
                   auto const value = property_of(each, condition.first);
                   return value &&
                          std::ranges::any_of(condition.second, [&](std::string const& wanted) {
                              auto const* const real = std::get_if<double>(&*value);
                              return real != nullptr ? parse_plain<double>(wanted) == *real
                                                     : wanted == axis_text(*value);
                          });
               });
    }

private:
    std::vector<std::regex> filters_;
    std::vector<std::regex> excludes_;
    std::map<std::string, std::set<std::string>> conditions_;
    std::string described_;
};

struct input {
    std::vector<std::string> paths{};
    selection chosen{};
};

/// Passes on the chosen results, and throws if there are none.
inline void load_results(input const& from, std::function<void(result)> const& keep,
                         std::function<void(event, source const&)> const& on_event = {}) {
    std::string example;
    std::set<std::string> tables;
    bool any = false;
    load(from.paths, {[&](result each) {
                          if (example.empty()) example = each.id;
                          if (!from.chosen.keeps(each)) return;
                          any = true;
                          keep(std::move(each));
                      },
                      [&](event each, source const& where) {
                          tables.insert(each.table);
                          if (on_event) on_event(std::move(each), where);
                      }});
    if (any || (on_event && example.empty() && !tables.empty())) return;
    throw std::invalid_argument{
        !example.empty()  ? "no result matches" + from.chosen.described() + "; one id is " + example
        : !tables.empty() ? "there are no results in " + joined(from.paths) + ", only the events " +
                                joined(tables) + "; query those with `runsheet sql`"
                          : "there are no results in " + joined(from.paths)};
}

/// Of several attempts at one experiment in one run, the greatest stands.
class attempt_tracker {
public:
    /// Call it for each result in turn. Returns the position of one that no longer stands.
    std::optional<std::size_t> add(result const& each) {
        std::size_t const position = count_++;
        auto const attempt = number_of(each.attempt);
        if (!attempt) return std::nullopt;
        std::pair current{*attempt, position};
        auto const [held, added] = standing_.emplace(json_of(each.run) + each.id, current);
        if (added) return std::nullopt;
        if (held->second < current) std::swap(held->second, current);
        return current.second;
    }

private:
    std::map<std::string, std::pair<double, std::size_t>> standing_;
    std::size_t count_ = 0;
};

using result_list = std::vector<result const*>;

struct run_results {
    std::string name;
    std::optional<double> began{};
    result_list results{}; ///< One for each id.
};

/// Oldest first; runs with no date stay in the order read. Within a run the greatest attempt
/// stands, or else the last read.
inline std::vector<run_results> runs_of(result_list const& all) {
    std::vector<run_results> runs;
    std::map<std::string, std::size_t> run_positions;
    std::map<std::pair<std::size_t, std::string>, std::size_t> positions;
    for (auto const* const each : all) {
        auto const [named, fresh] = run_positions.emplace(each->run, runs.size());
        if (fresh) runs.push_back({each->run});
        run_results& run = runs[named->second];
        if (each->timestamp && (!run.began || each->timestamp < run.began))
            run.began = each->timestamp;
        auto const [at, added] =
            positions.emplace(std::pair{named->second, each->id}, run.results.size());
        if (added) run.results.push_back(each);
        auto& held = run.results[at->second];
        if (number_of(each->attempt) >= number_of(held->attempt)) held = each;
    }
    std::ranges::stable_sort(runs, {}, &run_results::began);
    return runs;
}

/// The newest run, and each older one that shares no experiment with those taken, as the other
/// partitions and other programs of one job do not. Removes them from `runs`.
inline std::vector<run_results> take_latest(std::vector<run_results>& runs) {
    std::set<std::string> ids;
    std::vector<run_results> taken;
    std::vector<run_results> rest;
    for (auto& run : runs | ranges::views::reverse) {
        bool const overlaps = std::ranges::any_of(
            run.results, [&](auto const* each) { return ids.contains(each->id); });
        if (!overlaps) {
            for (auto const* const each : run.results) ids.insert(each->id);
        }
        (overlaps ? rest : taken).push_back(std::move(run));
    }
    std::ranges::reverse(taken);
    std::ranges::reverse(rest);
    runs = std::move(rest);
    return taken;
}

inline result_list results_in(std::vector<run_results> const& runs) {
    result_list all;
    for (auto const& run : runs) all.insert(all.end(), run.results.begin(), run.results.end());
    return all;
}

inline result_list list_of(std::vector<result> const& results, selection const& chosen = {}) {
    result_list list;
    for (auto const& each : results) {
        if (chosen.keeps(each)) list.push_back(&each);
    }
    return list;
}

inline std::vector<result> read_results(input const& from) {
    std::vector<result> results;
    load_results(from, [&](result each) { results.push_back(std::move(each)); });
    return results;
}

} // namespace runsheet::detail::report
