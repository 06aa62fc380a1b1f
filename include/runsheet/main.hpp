#pragma once
// The harness's entry point, with schemas, suites and `scoped_timer`. Include it in one file of a
// program. Under the `runsheet-main` dependency, which defines RUNSHEET_COMPILED_MAIN, it is only a
// declaration.
#include <runsheet/schema/language.hpp>

#include <runsheet/record/scoped_timer.hpp>
#include <runsheet/suite/registration.hpp>
#include <runsheet/suite/suite.hpp>

#ifdef RUNSHEET_COMPILED_MAIN
#include <string>
#include <vector>
#else
#include <runsheet/harness/cli/read_flags.hpp>
#include <runsheet/harness/run_main.hpp>
#endif

namespace runsheet {

#ifdef RUNSHEET_COMPILED_MAIN
namespace detail {
/// The last parameter puts the layout of the standard containers into the symbol. So a program that
/// has another than `runsheet-main` does not link, and the linker prints this name.
int main_built_with_the_same_glibcxx_debug_and_string_abi(
    suite& all, int argc, char const* const* argv, std::vector<std::string> const* /*layout*/);

extern template suite_builder* new_suite<>(std::string const& name);
} // namespace detail
#else
template detail::suite_builder* detail::new_suite<>(std::string const& name);
#endif

/// Reads the flags, runs each experiment in a child process, appends its result and prints a table.
/// Returns 0, or 1 if an experiment failed, or 2 if the run could not start or go on. Each child
/// runs the program from its start up to this call, and exits inside it.
#ifdef RUNSHEET_COMPILED_MAIN
inline namespace compiled {
inline int main(suite& all, int argc, char const* const* argv) {
    return detail::main_built_with_the_same_glibcxx_debug_and_string_abi(all, argc, argv, nullptr);
}
} // namespace compiled
#else
inline int main(suite& all, int argc, char const* const* argv) {
    return detail::run_main(all, detail::read_flags, argc, argv);
}
#endif

} // namespace runsheet
