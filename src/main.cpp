// The harness compiled once, for the runsheet-main dependency.

#include "flags.hpp"
#include "lone_experiment.hpp"

#include <runsheet/harness/run_main.hpp>
#include <runsheet/main.hpp>

namespace runsheet::detail {

template suite_builder* new_suite<>(std::string const& name);

int main_built_with_the_same_glibcxx_debug_and_string_abi(
    suite& all, int argc, char const* const* argv, std::vector<std::string> const* /*layout*/) {
    return run_main(all, read_flags_compiled, argc, argv);
}

result_report measure_here(suite& one, std::vector<std::string> const& flags, bool writes) {
    return lone_experiment{one, flags, writes}.measure();
}

std::unique_ptr<open_region> begin_region(suite& one, std::vector<std::string> const& flags,
                                          bool writes) {
    auto region = std::make_unique<lone_experiment>(one, flags, writes);
    region->open();
    return region;
}

bool is_round() { return own_task().has_value(); }

} // namespace runsheet::detail
