#pragma once
// A fixed piece of work, whose time says how fast the machine is at the moment.

#include <runsheet/results/noise.hpp>

#include <array>
#include <chrono>
#include <cstdio>
#include <vector>

namespace runsheet::detail {

/// The median seconds of so many runs. The work is the C library's, so that it is the same however
/// the program was compiled. It keeps a core's units busy, and so feels a neighbour on that core.
inline double time_reference(int runs = 15) {
    std::vector<double> times;
    using clock = std::chrono::steady_clock;
    std::array<char, 64> text{};
    for (int run = 0; run < runs; ++run) {
        auto const began = clock::now();
        for (unsigned i = 0; i < 500; ++i) {
            std::snprintf(text.data(), text.size(), "%u %x", 1'000'000 + i, i);
            asm volatile("" : : "r"(text.data()) : "memory"); // So that the text is wanted.
        }
        times.push_back(std::chrono::duration<double>{clock::now() - began}.count());
    }
    return median(times).value_or(0);
}

} // namespace runsheet::detail
