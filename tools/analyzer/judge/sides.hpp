#pragma once
// The results on one side of a comparison, and its repeats of one experiment.
#include "judge/finding.hpp"
#include "judge/pairing.hpp"
#include "loading/result_store.hpp"
#include "model/grouped.hpp"
#include "model/runs.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>

namespace runsheet::detail::analyzer {

/// The old results or the new ones.
struct side {
    result_store* source;
    result_list all; ///< Oldest first.
    result_list latest;

    side(result_store& from, result_list const& results)
        : source{&from}, all{oldest_first(results)}, latest{latest_among(all)} {}

    [[nodiscard]] result_list const& compared(gate_options const& options) const {
        return options.all_runs ? all : latest;
    }
};

/// Gives both sides their metrics, and a key for each label that is asked for. Returns the options
/// with those keys.
gate_options restore_sides(side const& before, side const& after, gate_options options);

/// The runs that its latest results come from, newest first.
std::string run_names(side const& of);

/// With `--all-runs`, each experiment's results on the hardware and build type of its latest.
class repeats {
public:
    repeats(side const& of, gate_options const& options)
        : source_{of.source}, wanted_{options.all_runs} {
        if (wanted_) by_name_ = grouped(of.all, [](result const* run) { return name_for(*run); });
    }

    [[nodiscard]] result_list of(result const* latest) const {
        if (latest == nullptr) return {};
        return wanted_ && !latest->ambiguous ? by_name_.at(name_for(*latest)) : result_list{latest};
    }

    /// The same results, for `share_traits`.
    void add_restored(std::vector<result*>& to, result const* latest) const {
        for (auto const* const run : of(latest)) to.push_back(&source_->restored(run));
    }

    [[nodiscard]] std::size_t left_out(side const& from) const {
        if (!wanted_) return 0;
        std::set<std::string> names;
        for (auto const* const measured : from.latest) names.insert(name_for(*measured));
        return static_cast<std::size_t>(std::ranges::count_if(
            from.all, [&](auto const* measured) { return !names.contains(name_for(*measured)); }));
    }

private:
    static std::string name_for(result const& of) {
        std::string name = experiment_of(of);
        for (char const* const c : {"cpu", "gpu", "build_type"})
            name += json_of(value_in(of.context, c));
        return name;
    }

    result_store* source_;
    bool wanted_;
    std::map<std::string, result_list> by_name_;
};

/// Keeps the runs that have numbers, and lets the last of those stand for each side, unless only
/// the new side ever fails.
void choose_good_runs(result_pair& pair, result_list& before, result_list& after);

} // namespace runsheet::detail::analyzer
