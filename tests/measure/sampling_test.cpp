#include <runsheet/measure/sampling.hpp>

#include <doctest/doctest.h>

#include <numeric>

using namespace runsheet::detail;

namespace {

std::vector<double> one_to(std::size_t count) {
    std::vector<double> values(count);
    std::iota(values.rbegin(), values.rend(), 1);
    return values;
}

} // namespace

TEST_CASE("noise is half the sign test's 95% interval, as a share of the median") {
    CHECK_FALSE(median_noise(one_to(5)));
    CHECK(median_noise(one_to(6)) == (6 - 1) / 2.0 / 3.5);
    CHECK(median_noise(one_to(20)) == (15 - 6) / 2.0 / 10.5);
    CHECK(median_noise(one_to(100)) == (61 - 40) / 2.0 / 50.5);
}

TEST_CASE("sampling stops when the median is known, or at the budget with three samples") {
    seconds const budget{2};
    std::vector<double> const steady(10, 1);
    CHECK(sampled_enough(steady, seconds{0.05}, budget));
    CHECK_FALSE(sampled_enough(steady, seconds{0.04}, budget));
    CHECK_FALSE(sampled_enough(std::vector<double>(9, 1), seconds{1}, budget));
    CHECK_FALSE(sampled_enough({1, 1, 1, 1, 1, 1.03, 1.03, 1.03, 1.03, 1.03}, seconds{1}, budget));
    CHECK_FALSE(sampled_enough(one_to(2), budget, budget));
    CHECK(sampled_enough(one_to(3), budget, budget));
    CHECK(sampled_enough(one_to(1), seconds{60}, budget));
    CHECK(sampled_enough(one_to(1000), seconds{0}, budget));
}
