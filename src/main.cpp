// The harness compiled once, for the runsheet-main dependency.

#include "flags.hpp"
#include "local_turns.hpp"

#include <runsheet/harness/run_main.hpp>
#include <runsheet/main.hpp>

namespace runsheet::detail {

template suite_builder* new_suite<>(std::string const& name);

int main_built_with_the_same_glibcxx_debug_and_string_abi(
    suite& all, int argc, char const* const* argv, std::vector<std::string> const* /*layout*/) {
    return run_main(all, read_flags_compiled, argc, argv);
}

std::vector<result_report> measure_here(suite& all, std::vector<std::string> const& words,
                                        bool writes) {
    options const flags = read_words(all, words);
    std::list<lone_experiment> chosen;
    for (auto& which : select_experiments(definition_of(all), flags))
        chosen.emplace_back(definition_of(all), flags, std::move(which), writes);
    if (chosen.empty()) throw std::invalid_argument{"the flags leave no experiment"};
    if (chosen.size() > 1) return measure_in_turns(chosen, flags);
    lone_experiment& only = chosen.front();
    merge(only.whole(), only.take_round(next_round(only.whole())));
    return {only.finish()};
}

std::unique_ptr<open_region> begin_region(suite& one, std::vector<std::string> const& words,
                                          bool writes) {
    options const flags = read_words(one, words);
    auto chosen = select_experiments(definition_of(one), flags);
    if (chosen.size() != 1) throw std::invalid_argument{"the flags must leave one experiment"};
    auto region = std::make_unique<lone_experiment>(definition_of(one), flags,
                                                    std::move(chosen.front()), writes);
    region->open();
    return region;
}

bool is_round() { return own_task().has_value(); }

round_plan const& plan_of(state& current) {
    return static_cast<round_here&>(control_of(current)).plan();
}

} // namespace runsheet::detail
