#pragma once
// What the command line asks for.
#include "ab/ab.hpp"
#include "judge/comparison.hpp"
#include "judge/variants.hpp"
#include "machine/profile.hpp"
#include "output/print_answer.hpp"
#include "page/html.hpp"
#include "tables/sheet_options.hpp"

#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// The command, and the flags of all commands.
struct command_line {
    std::string command{};
    input from{};
    output_format format = output_format::table;
    std::string compat{};
    std::string output{};

    sheet_options sheet{};
    compare_options compare{};
    std::vector<std::string> sides{}; ///< Of `ab` and `bisect`, as are the next two.
    duel_options duel{};
    build_options build{};
    speedup_options speedup{};
    html_options html{};
    profile_options profile{};
    std::string query{};
    std::string database{};
    std::string export_to{};
    bool repetitions = false;
};

} // namespace runsheet::detail::analyzer
