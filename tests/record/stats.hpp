#pragma once
#include <runsheet/record/events.hpp>
#include <runsheet/record/recorder.hpp>

struct Stats {
    std::uint64_t calls;
    std::optional<runsheet::bytes> moved;
    std::chrono::nanoseconds wait;
    runsheet::counter<double> work;
    runsheet::peak<int> depth;
    double last_ratio;
    runsheet::tally reasons;
    runsheet::distribution<int> sizes;
};
BOOST_DESCRIBE_STRUCT(Stats, (), (calls, moved, wait, work, depth, last_ratio, reasons, sizes))
using stats = runsheet::recorder<Stats>;

struct Call {
    int number;
};
BOOST_DESCRIBE_STRUCT(Call, (), (number))
