#define RUNSHEET_NO_RECORDING
#include <runsheet/runsheet.hpp>

#include <doctest/doctest.h>

TEST_CASE("RUNSHEET_NO_RECORDING") {
    using counters = runsheet::recorder<runsheet::DynamoCounters>;
    counters::record<&runsheet::DynamoCounters::graph_breaks>(1);
    CHECK_FALSE(counters::total().has_value());
}
