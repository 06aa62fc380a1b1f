#pragma once
// The facts of two diagnoses, side by side.
#include "diagnosis/diagnosis.hpp"

#include <vector>

namespace runsheet::detail::analyzer {

/// One fact on both sides. A side that lacks it has the count 0, or none if it could not have told.
struct fact_pair {
    compile_fact older;
    compile_fact newer;
};

/// An edit moves lines, and a second checkout has other folders, so places are matched first.
std::vector<fact_pair> pair_facts(compile_record const& before, compile_record const& after);

} // namespace runsheet::detail::analyzer
