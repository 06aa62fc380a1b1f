#pragma once
// The workloads as a library has them: compiled apart from the benchmark, and not aligned.
#include "../workloads.hpp"

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

struct library_case {
    std::string name;
    std::size_t size;
    std::function<void(numbers&)> iterate;
};

std::vector<library_case> library_cases();

/// How often an iteration of that case does its work. duels.py writes this, beside some padding.
extern "C" int times_of_case(int position);
