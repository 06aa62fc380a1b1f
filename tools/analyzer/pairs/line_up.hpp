#pragma once
// Finds out what kind two programs are, and what experiments each has.
#include "pairs/contender.hpp"

#include <array>
#include <memory>
#include <vector>

namespace runsheet::detail::analyzer {

/// One side, with its experiments.
struct surveyed_side {
    std::unique_ptr<contender> program;
    std::vector<result> experiments{};
};

/// Which experiments are wanted, as `--filter` and `--exclude` say.
struct id_patterns {
    word_list filters{};
    word_list excludes{};
};

/// The old side, and then the new. Both take turns, or neither does.
std::array<surveyed_side, 2> line_up(std::array<entrant, 2> const& given, id_patterns const& wanted,
                                     bool are_commands);

} // namespace runsheet::detail::analyzer
