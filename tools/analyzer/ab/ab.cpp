#include "ab/ab.hpp"

#include "judge/gate.hpp"

#include <runsheet/posix/interrupts.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <stdexcept>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

answer judge_programs(std::array<program_line, 2> const& programs, duel_options const& options,
                      std::string const& note = {}) {
    duel fought{programs, options};
    if (!note.empty()) fought.said.notes.insert(fought.said.notes.begin(), note);
    // Of a flag that is given twice, the last counts.
    auto words = options.gate.command;
    words.insert(std::ranges::find(words, "--"),
                 {"--time-budget",
                  json_of(std::ceil(std::max({4 * fought.spent(), 60.0, options.time_budget})))});
    return conclude(std::move(fought.findings), fought.pairs, std::move(fought.said),
                    {"give it more time", words}, options.gate);
}

answer judge_revisions(std::vector<std::string> const& names, duel_options const& options,
                       build_options const& build) {
    repository const source;
    revision const before = source.named(names.front());
    revision const after = names.size() == 2 ? source.named(names.back()) : source.work_tree();
    builder maker{source, build, before, after};
    // The new side is the likelier not to build.
    built_revision const newer = maker.build(after);
    built_revision const older = maker.build(before);
    return judge_programs({older.program, newer.program}, options,
                          concat({"Old is ", before.name(), ", and new is ", after.name(), "."}));
}

} // namespace

answer run_ab(std::vector<std::string> const& sides, duel_options const& options,
              build_options const& build) {
    interrupts const catching;
    if (!build.run.empty()) return judge_revisions(sides, options, build);
    if (sides.size() != 2)
        throw std::invalid_argument{"give two programs, or a revision with --build and --run"};
    for (auto const& side : sides) {
        if (!options.are_commands && words_of(side).size() > 1 && !std::filesystem::exists(side))
            throw std::invalid_argument{"there is no program " + json_of(side) +
                                        "; for command lines give --command"};
    }
    bool const by_shell = std::ranges::any_of(sides, needs_shell);
    auto const program = [&](std::string const& named) {
        return options.are_commands ? program_line::of_command(named, ".", by_shell)
                                    : program_line::of_file(named);
    };
    return judge_programs({program(sides.front()), program(sides.back())}, options);
}

} // namespace runsheet::detail::analyzer
