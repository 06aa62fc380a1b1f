// runsheet::main compiled once, for the runsheet-main dependency.
#include <runsheet/harness/run_main.hpp>
#include <runsheet/main.hpp>

int runsheet::compiled::main(suite& all, int argc, char const* const* argv) {
    return detail::run_main(all, argc, argv);
}
