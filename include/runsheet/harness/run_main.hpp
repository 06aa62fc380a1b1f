#pragma once
#include <runsheet/cuda/driver/visible_devices.hpp>
#include <runsheet/harness/cli/mpi.hpp>
#include <runsheet/harness/serve_ab.hpp>
#include <runsheet/harness/suite_run.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/suite/registration.hpp>
#include <runsheet/terminal/printable.hpp>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <span>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// `read_flags`, which is passed in so that the runsheet-main library can compile it apart.
using flag_reader = bool(suite& all, options& flags, int argc, char const* const* argv);

/// Throws for what would fail every experiment. In process a probe's check could change the first
/// experiment's times, so there it is left to fail that experiment.
inline void check_before_running(suite_definition const& suite,
                                 std::vector<experiment> const& chosen, options const& flags) {
    if (!flags.devices.empty()) require_devices(flags.devices.size(), flags.in_process);
    if (flags.in_process) return;
    for (auto const& probe : suite.probes) probe->check();
    std::vector<probe_switch*> checked;
    for (auto const& planned : chosen) {
        for (auto const& probe : planned.benchmark->probes) {
            if (std::ranges::count(checked, probe.get()) != 0) continue;
            checked.push_back(probe.get());
            probe->check();
        }
    }
}

/// Arguments that the program took for itself may change results as much as any flag.
inline void add_hidden_arguments(options& flags, std::span<char const* const> seen) {
    auto hidden = original_arguments();
    for (char const* const argument : seen) {
        auto const last = std::find(hidden.rbegin(), hidden.rend(), argument);
        if (last != hidden.rend()) hidden.erase(std::prev(last.base()));
    }
    flags.own_arguments.insert(flags.own_arguments.end(), hidden.begin(), hidden.end());
}

inline int run_suite(suite& all, flag_reader& read_flags, std::size_t main_call, int argc,
                     char const* const* argv) {
    for (auto const& add : std::exchange(process_wide<registrations<suite>>().pending, {}))
        add(all);
    auto const task = own_task();
    if (task && task->main_call != main_call) return exit_ok;

    options flags;
    if (!read_flags(all, flags, argc, argv)) return exit_ok;
    auto const& definition = definition_of(all);
    if (task) serve_task(*task, definition, flags);

    auto const chosen = select_experiments(definition, flags);
    if (auto const request = own_request()) {
        // The experiment may be of the program's next suite.
        for (auto const& which : chosen) {
            if (request->id == as_utf8(which.id))
                serve_ab(*request, definition, which, flags, main_call);
        }
        if (request->id) return exit_ok;
        check_before_running(definition, chosen, flags);
        list_for_ab(definition, chosen, flags);
        return exit_ok;
    }
    if (flags.list) {
        for (auto const& experiment : chosen)
            print(stdout, concat({printable(experiment.id), "\n"}));
        return exit_ok;
    }
    if (chosen.empty()) {
        remark("this partition has no experiments");
        return exit_ok;
    }
    if (!flags.dry_run) check_flags_under_mpi(flags);
    add_hidden_arguments(flags, {argv, static_cast<std::size_t>(argc)});
    suite_run run{definition, chosen, flags, main_call};
    if (flags.dry_run) {
        run.print_dry_run();
        return exit_ok;
    }
    check_before_running(definition, chosen, flags);
    return run.run();
}

inline int run_main(suite& all, flag_reader& read_flags, int argc, char const* const* argv) try {
    static std::size_t calls = 0;
    fill_standard_streams();
    std::clearerr(stdout); // The program's own output is its own concern.
    int const status = run_suite(all, read_flags, calls++, argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
        throw std::runtime_error{"cannot write to standard output"};
    return status;
} catch (std::exception const& error) {
    remark(error.what());
    return exit_cannot_run;
}

} // namespace runsheet::detail
