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

TEST_CASE("a median is known to half the sign test's 95% interval") {
    CHECK_FALSE(median_noise(one_to(5)));
    CHECK(median_noise(one_to(6)) == (6 - 1) / 2.0 / 3.5);
    CHECK(median_noise(one_to(20)) == (15 - 6) / 2.0 / 10.5);
    CHECK(median_noise(one_to(100)) == (61 - 40) / 2.0 / 50.5);
    CHECK(median_noise(one_to(10'000)).value() == doctest::Approx(1.96 / 100).epsilon(0.0005));
}

TEST_CASE("a lone round stops when the median is known, or at the budget with three samples") {
    seconds const budget{2};
    std::vector<double> const steady(10, 1);
    CHECK(sampled_enough(steady, seconds{0.25}, budget, 1));
    CHECK_FALSE(sampled_enough(steady, seconds{0.24}, budget, 1));
    CHECK_FALSE(sampled_enough(steady, seconds{0.24}, seconds{0.25}, 1));
    CHECK_FALSE(sampled_enough(std::vector<double>(9, 1), seconds{1}, budget, 1));
    CHECK_FALSE(
        sampled_enough({1, 1, 1, 1, 1, 1.03, 1.03, 1.03, 1.03, 1.03}, seconds{1}, budget, 1));
    CHECK_FALSE(sampled_enough(one_to(2), budget, budget, 1));
    CHECK(sampled_enough(one_to(3), budget, budget, 1));
    CHECK_FALSE(sampled_enough({}, seconds{60}, budget, 1));
    CHECK(sampled_enough(one_to(1), seconds{60}, budget, 1));
    CHECK(sampled_enough(one_to(1000), seconds{0}, budget, 1));
}

TEST_CASE("one of several rounds stops after ten samples and an eighth of its share") {
    seconds const budget{8};
    CHECK(sampled_enough(one_to(10), seconds{0.1}, budget, 10));
    CHECK_FALSE(sampled_enough(one_to(10), seconds{0.09}, budget, 10));
    CHECK_FALSE(sampled_enough(one_to(9), seconds{0.7}, budget, 10));
    CHECK(sampled_enough(one_to(3), seconds{0.8}, budget, 10));
    CHECK(sampled_enough(one_to(100), seconds{0}, budget, 10));
}

TEST_CASE("a costly round means fewer, and two are not worth having") {
    CHECK(affordable_rounds(seconds{0.01}, seconds{1}) == 10);
    CHECK(affordable_rounds(seconds{0.5}, seconds{1}) == 4);
    CHECK(affordable_rounds(seconds{0.9}, seconds{1}) == 1);
    CHECK(affordable_rounds(seconds{0.9}, seconds{5}) == 10);
}

TEST_CASE("noise is how far the rounds stray from their middle") {
    CHECK_FALSE(noise_between({5}));
    CHECK(noise_between({4, 4}) == 0);
    CHECK(noise_between({2, 4, 8}).value() == doctest::Approx(1));
    CHECK(noise_between({1, 4, 4, 4, 4, 4, 4, 4, 4, 99}) == 0);
}
