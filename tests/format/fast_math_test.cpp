// Built with -ffast-math, as many benchmarks are.
#include <runsheet/format/json.hpp>

#include "support/everything.hpp"
#include "support/support.hpp"

#include <cstdlib>

TEST_CASE("non-finite values are still null, and NaN is still ignored") {
    for (char const* const text : {"nan", "inf", "-inf"}) {
        CHECK(runsheet::to_json(test::One<double>{std::strtod(text, nullptr)}) == R"({"x":null})");
    }
    runsheet::distribution<double> spread;
    spread.observe(std::strtod("nan", nullptr));
    spread.observe(std::strtod("inf", nullptr));
    CHECK(spread.count() == 1);
}
