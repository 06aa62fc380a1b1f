#include "judge/sides.hpp"

#include "judge/conditions.hpp"
#include "model/grouped.hpp"

#include <runsheet/format/lists.hpp>

#include <range/v3/view/reverse.hpp>
#include <range/v3/view/transform.hpp>

namespace runsheet::detail::analyzer {
namespace {

std::string setting_of(result const* of) {
    std::string name = experiment_here(*of);
    for (char const* const part : {"cpu", "cpus", "gpu", "build_type"})
        name += json_of(value_in(of->context, part));
    return name;
}

/// A trace does not say what it is of, and a file of XLA's records is a history.
bool may_be_same_code(result const& one, result const& other) {
    return one.from != tool::torch_profiler && one.from != tool::xla &&
           one.fingerprint == other.fingerprint && commit_of(one) == commit_of(other) &&
           value_in(one.labels, "command_hash") == value_in(other.labels, "command_hash");
}

} // namespace

side::side(result_store& from, result_list const& results)
    : source{&from}, all{oldest_first(results)}, latest{latest_among(all)},
      by_setting_{grouped(all, setting_of)} {}

std::vector<result*> side::runs_like(result const* newest, gate_options const& options) const {
    std::vector<result*> runs;
    if (newest == nullptr) return runs;
    for (auto const* const run : by_setting_.at(setting_of(newest))) {
        bool const is_other_share = run->run == newest->run && share_of(*run) != share_of(*newest);
        bool const is_repeat = !options.latest_only && !newest->ambiguous && !is_other_share &&

                               change_in_work(run->work, newest->work).empty() &&
                               (options.all_runs || is_picked || may_be_same_code(*run, *newest));
        if (run == newest || is_repeat) runs.push_back(&source->restore(run));
    }
    return runs;
}

std::string run_names(result_list const& of) {
    auto const runs = runs_of(of);
    return (runs.size() == 1 ? "run " : "runs ") +
           first_few(runs | ranges::views::reverse | ranges::views::transform(&run_results::name));
}

} // namespace runsheet::detail::analyzer
