#include "pairs/line_up.hpp"

#include "model/selection.hpp"
#include "pairs/other_programs.hpp"
#include "pairs/own_programs.hpp"

#include <runsheet/turns/umpire.hpp>

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <string>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

/// Each kind names its flags there, and a wrapper script passes the question on.
std::string help_of(entrant const& program) {
    word_list arguments = program.arguments;
    arguments.emplace_back("--help");
    std::string text;
    child_command command = program.line.with(arguments);
    command.time_limit = std::chrono::minutes{10};
    command.on_output = [&](std::string_view more) {
        if (text.size() < 1'000'000) text += more;
    };
    run_to_end(std::move(command));
    return text;
}

bool mentions(std::string const& help, char const* flag) {
    return help.find(flag) != std::string::npos;
}

/// Our own programs filter for themselves, which spares running the rest.
entrant with_patterns(entrant program, id_patterns const& wanted) {
    for (auto const& pattern : wanted.filters) program.arguments.push_back("--filter=" + pattern);
    for (auto const& pattern : wanted.excludes) program.arguments.push_back("--exclude=" + pattern);
    return program;
}

surveyed_side survey_of(std::unique_ptr<contender> program) {
    auto experiments = program->survey(program->next_folder());
    return {std::move(program), std::move(experiments)};
}

std::unique_ptr<contender> without_turns(entrant const& program, std::string const& help,
                                         id_patterns const& wanted) {
    if (mentions(help, "--benchmark_filter"))
        return std::make_unique<google_program>(program, help);
    if (mentions(help, "--help-axes")) return std::make_unique<nvbench_program>(program);
    return std::make_unique<whole_run_program>(with_patterns(program, wanted));
}

} // namespace

std::array<surveyed_side, 2> line_up(std::array<entrant, 2> const& given, id_patterns const& wanted,
                                     bool are_commands) {
    selection chosen;
    for (auto const& pattern : wanted.filters) chosen.add_pattern("--filter", pattern, true);
    for (auto const& pattern : wanted.excludes) chosen.add_pattern("--exclude", pattern, false);
    auto const both = [&](auto const& make) {
        std::array sides{survey_of(make(0U)), survey_of(make(1U))};
        return sides;
    };
    std::array<surveyed_side, 2> sides;
    auto const lacks_experiments = [](surveyed_side const& side) {
        return side.experiments.empty();
    };
    if (are_commands) {
        sides = both([&](unsigned side) { return std::make_unique<timed_command>(given[side]); });
    } else {
        std::array const helps{help_of(given[0]), help_of(given[1])};
        if (mentions(helps[0], one_at_a_time_flag) && mentions(helps[1], one_at_a_time_flag))
            sides = both([&](unsigned side) {
                return std::make_unique<turn_taking_program>(with_patterns(given[side], wanted));
            });
        if (std::ranges::any_of(sides, lacks_experiments))
            sides = both(
                [&](unsigned side) { return without_turns(given[side], helps[side], wanted); });
    }
    for (auto& side : sides)
        std::erase_if(side.experiments, [&](result const& one) { return !chosen.keeps(one); });
    if (std::ranges::all_of(sides, lacks_experiments))
        throw std::invalid_argument{"no experiment is left by" + chosen.described()};
    return sides;
}

} // namespace runsheet::detail::analyzer
