#include "judge/sides.hpp"

#include "loading/labelled_keys.hpp"

#include <runsheet/format/lists.hpp>

#include <range/v3/view/reverse.hpp>
#include <range/v3/view/transform.hpp>

#include <utility>

namespace runsheet::detail::analyzer {

std::string run_names(side const& of) {
    auto const runs = runs_of(of.latest);
    return (runs.size() == 1 ? "run " : "runs ") +
           first_few(runs | ranges::views::reverse | ranges::views::transform(&run_results::name));
}

gate_options restore_sides(side const& before, side const& after, gate_options options) {
    result_list both;
    for (side const* const one : {&before, &after}) {
        one->source->restore(one->compared(options));
        both.insert(both.end(), one->compared(options).begin(), one->compared(options).end());
    }
    auto const keys = expand_labels(options.keys, both);
    for (side const* const one : {&before, &after}) {
        for (auto const* const outline : one->compared(options))
            add_label_keys(one->source->restored(outline), keys.of_labels);
    }
    options.keys = keys.all;
    return options;
}

void choose_good_runs(result_pair& pair, result_list& before, result_list& after) {
    auto const failed = [](result const* measured) { return is_failure(measured->how); };
    auto const failure = std::ranges::find_if(after, failed);
    if (failure != after.end() && std::ranges::none_of(before, failed)) {
        pair.after = *failure;
        return;
    }
    for (auto const& [runs, standing] : {std::pair{&before, &pair.before}, {&after, &pair.after}}) {
        std::erase_if(*runs, [](auto const* measured) { return measured->how != status::ok; });
        if (!runs->empty()) *standing = runs->back();
    }
}

} // namespace runsheet::detail::analyzer
