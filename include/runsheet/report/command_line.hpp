#pragma once
// What the command line asks for.
#include <runsheet/report/ab.hpp>
#include <runsheet/report/compare.hpp>
#include <runsheet/report/html.hpp>
#include <runsheet/report/print_answer.hpp>
#include <runsheet/report/profile.hpp>
#include <runsheet/report/sheet.hpp>
#include <runsheet/report/variants.hpp>

#include <string>

namespace runsheet::detail::report {

struct command_line {
    std::string command{};
    input from{};
    output_format format = output_format::table;
    std::string compat{};
    std::string output{};

    sheet_options sheet{};
    compare_options compare{};
    ab_options ab{};
    speedup_options speedup{};
    html_options html{};
    profile_options profile{};
    std::string query{};
    std::string database{};
    std::string export_to{};
    bool repetitions = false;
};

} // namespace runsheet::detail::report
