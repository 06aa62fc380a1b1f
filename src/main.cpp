// runsheet::main compiled once, for the runsheet-main dependency.
#define RUNSHEET_EXTERN
#include <runsheet/harness/run_main.hpp>
#include <runsheet/main.hpp>

int runsheet::compiled::main(suite& all, int argc, char const* const* argv) {
    return detail::run_main(all, argc, argv);
}
