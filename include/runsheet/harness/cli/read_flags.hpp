#pragma once
// The whole command line. Only this needs the built-in probes.
#include <runsheet/cuda/driver/visible_devices.hpp>
#include <runsheet/harness/cli/axis_flags.hpp>
#include <runsheet/harness/cli/check_settings.hpp>
#include <runsheet/harness/cli/flags.hpp>
#include <runsheet/harness/cli/probe_flags.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/suite/definition.hpp>
#include <runsheet/terminal/console.hpp>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <unistd.h>

namespace runsheet::detail {

/// The table's rows are the harness's flags, then the probes', and then the program's own.
inline flag_table table_of_flags(std::list<own_option> const& own) {
    flag_table table;
    for (auto const& flag : harness_flags) table.add(flag.text);
    for (auto const& flag : probe_flags) table.add(flag.text);
    for (auto const& one : own) {
        table.add({one.name, one.takes_value ? "VALUE" : "", one.help,
                   &one == &own.front() ? "This program's own" : ""});
    }
    return table;
}

/// A flag acts once, however often it is given, and an option once for each value.
inline void take_own(own_option const& own, std::size_t row, std::vector<given_flag> const& given,
                     options& flags) {
    for (auto const& use : given) {
        if (use.row != row) continue;
        flags.own_arguments.push_back(concat({own.name, "=", use.value}));
        try {
            own.given(use.value);
        } catch (std::exception const& error) {
            fail<std::invalid_argument>({"cannot use ", own.name,
                                         own.takes_value ? concat({" ", json_of(use.value)}) : "",
                                         ": ", error.what()});
        }
        if (!own.takes_value) return;
    }
}

/// False if only the help was asked for. Throws `std::invalid_argument` for a bad command line.
inline bool read_flags(suite& all, options& flags, int argc, char const* const* argv) {
    auto& definition = definition_of(all);
    std::size_t const own_count = definition.options.size(); // An option may add more.
    flag_table const table = table_of_flags(definition.options);
    auto const given = table.read(argc, argv);
    flags.progress_bar = isatty(STDERR_FILENO) != 0;
    for (auto const& [row, value] : given) {
        if (row == given_flag::no_row)
            fail<std::invalid_argument>(
                {"unexpected argument ", json_of(value), "; to choose benchmarks, use --filter"});
        if (row >= harness_flags.size()) continue;
        std::string_view const names = harness_flags[row].text.names;
        harness_flags[row].take(flags, {std::string{names.substr(names.find("--"))}, value});
    }
    if (flags.help) {
        print(stdout, concat({"Runs the benchmarks of ", definition.name,
                              " and appends their results to a sheet.\nUsage: ", argv[0],
                              " [OPTIONS]\n", table.help()}));
        return false;
    }
    settle_options(flags);
    try {
        if (!flags.devices.empty()) choose_devices(flags.devices);
    } catch (std::exception const& error) {
        fail<std::invalid_argument>(
            {"cannot use --device ", joined(flags.devices, ","), ": ", error.what()});
    }

    auto own = definition.options.begin();
    for (std::size_t i = 0; i < own_count; ++i)
        take_own(*own++, harness_flags.size() + probe_flags.size() + i, given, flags);
    for (auto& due = definition.after_flags; !due.empty(); due.pop_front()) due.front()();
    for (std::size_t i = 0; i < probe_flags.size(); ++i) {
        if (std::ranges::count(given, harness_flags.size() + i, &given_flag::row) == 0) continue;
        flags.own_arguments.emplace_back(probe_flags[i].text.names);
        probe_flags[i].attach(definition, nullptr);
    }
    attach_traced<>(definition, &benchmark_definition::clock_is_gpu);
    flags.labels.insert(definition.labels.begin(), definition.labels.end());
    for (auto const& benchmark : definition.benchmarks) check_settings(benchmark);
    override_axes(definition, flags);
    return true;
}

} // namespace runsheet::detail
