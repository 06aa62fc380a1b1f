#pragma once
// The results on one side of a comparison, and its repeats of one experiment.
#include <runsheet/format/lists.hpp>
#include <runsheet/report/history.hpp>
#include <runsheet/report/runs.hpp>
#include <runsheet/report/timings.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <range/v3/view/reverse.hpp>
#include <range/v3/view/transform.hpp>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::report {

struct side {
    history* source;
    result_list all; ///< Oldest first.
    result_list latest;

    side(history& from, result_list const& results)
        : source{&from}, all{oldest_first(results)}, latest{latest_among(all)} {}

    void restore(gate_options const& options) const {
        source->restore(options.all_runs ? all : latest);
    }

    [[nodiscard]] std::string names() const {
        auto const runs = runs_of(latest);
        return (runs.size() == 1 ? "run " : "runs ") +
               first_few(runs | ranges::views::reverse |
                         ranges::views::transform(&run_results::name));
    }
};

/// With `--all-runs`, each experiment's results on the hardware and build type of its latest.
class repeats {
public:
    repeats(side const& of, gate_options const& options) : wanted_{options.all_runs} {
        if (!wanted_) return;
        for (auto const* const each : of.all) by_name_[name_for(*each)].push_back(each);
    }

    [[nodiscard]] result_list of(result const* latest) const {
        if (latest == nullptr) return {};
        return wanted_ && !latest->ambiguous ? by_name_.at(name_for(*latest)) : result_list{latest};
    }

    [[nodiscard]] std::size_t left_out(side const& from) const {
        if (!wanted_) return 0;
        std::set<std::string> names;
        for (auto const* const each : from.latest) names.insert(name_for(*each));
        return static_cast<std::size_t>(std::ranges::count_if(
            from.all, [&](auto const* each) { return !names.contains(name_for(*each)); }));
    }

private:
    static std::string name_for(result const& of) {
        std::string name = experiment_of(of);
        for (char const* const each : {"cpu", "gpu", "build_type"})
            name += cell_json(value_in(of.context, each));
        return name;
    }

    bool wanted_;
    std::map<std::string, result_list> by_name_;
};

/// Keeps the runs that have numbers, and lets the last of those stand for each side, unless only
/// the new side ever fails.
inline void choose_good_runs(result_pair& pair, result_list& before, result_list& after) {
    auto const failed = [](result const* each) { return is_failure(each->how); };
    auto const failure = std::ranges::find_if(after, failed);
    if (failure != after.end() && std::ranges::none_of(before, failed)) {
        pair.after = *failure;
        return;
    }
    for (auto const& [runs, standing] : {std::pair{&before, &pair.before}, {&after, &pair.after}}) {
        std::erase_if(*runs, [](auto const* each) { return each->how != status::ok; });
        if (!runs->empty()) *standing = runs->back();
    }
}

/// Measures a timing anew with each run as one value, so that its error takes in their drift.
inline void take_runs_as_values(finding& timing, result_list const& before,
                                result_list const& after) {
    auto const across = [&](result_list const& runs) {
        std::vector<double> centres;
        for (auto const* const each : runs) {
            level const found = level_of(*each, timing.key);
            if (found.logarithm && !is_incomplete(*each, *found.key))
                centres.push_back(found.logarithm->centre);
        }
        return std::pair{trimmed_mean(centres).value(), std::to_string(centres.size())};
    };
    auto const [one, old_runs] = across(before);
    auto const [other, new_runs] = across(after);
    timing.old_value = std::exp(one.centre);
    timing.new_value = std::exp(other.centre);
    set_change(timing, one, other);
    timing.note = old_runs + " and " + new_runs + " runs";
}

} // namespace runsheet::detail::report
