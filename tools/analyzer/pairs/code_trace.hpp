#pragma once
// What ran in an experiment's body, as Callgrind sees it: by function, and by instruction.
#include "pairs/contender.hpp"

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// All is for one iteration.
struct code_trace {
    std::vector<cost_part> stacks{};
    /// How often each instruction ran, by file and address, but for those of the system's
    /// libraries.
    std::map<std::string, std::map<std::uint64_t, double>> executed{};
    double library_instructions = 0;
    double estimated_cycles = 0;
    bool calls_system = false;
};

/// Of the old side and the new, which may run `together`. Empty without Valgrind, if that cannot
/// run a program, or if its body would take over `limit`. Its start and set-up get twice that.
std::optional<std::array<code_trace, 2>> trace_code(std::array<contender*, 2> programs,
                                                    std::array<result*, 2> measured, bool together,
                                                    std::chrono::duration<double> limit);

} // namespace runsheet::detail::analyzer
