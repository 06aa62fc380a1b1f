#include <runsheet/judge/judge.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <random>

using namespace runsheet::detail;

namespace {

draws scattered(std::mt19937& random, int count, double centre, double noise) {
    draws all;
    for (int i = 0; i < count; ++i)
        all.push_back({centre * std::lognormal_distribution<>{0, noise}(random)});
    return all;
}

/// Five processes that each made `calls` after 2,000 others, in samples of 100. A call takes
/// `time`, and each call in `stalls` as long as 200,000 more.
draws making(double calls, double time, std::vector<double> const& stalls) {
    draw one{.calls = calls, .earlier_calls = 2000};
    for (int sample = 0; sample < calls / 100; ++sample) {
        double const first = 2000 + 100 * sample;
        auto const met = std::ranges::count_if(
            stalls, [&](double at) { return at >= first && at < first + 100; });
        one.samples.push_back({time + 2000 * static_cast<double>(met), 1});
    }
    one.value = mean_of_samples(one.samples);
    return {one, one, one, one, one};
}

} // namespace

// From the tables of Student's distribution.
TEST_CASE("a margin is Student's, and one value has none") {
    CHECK(student_reach(0.05, 1) == doctest::Approx(12.706205));
    CHECK(student_reach(0.001, 1) == doctest::Approx(636.61925));
    CHECK(student_reach(0.5, 2) == doctest::Approx(0.81649658));
    CHECK(student_reach(0.01, 4) == doctest::Approx(4.6040949));
    CHECK(student_reach(0.05, 1000) == doctest::Approx(1.9623391));
    CHECK(margin({.error = 2, .freedom = 10}, 0.05).value() == doctest::Approx(2 * 2.228139));
    CHECK_FALSE(margin(middle_estimate({3}), 0.05));
    for (double const freedom : {1.0, 2.5, 9.0, 300.0, 1e9}) {
        for (double const risk : {0.5, 0.05, 1e-6, 1e-13})
            CHECK(risk_by_chance({student_reach(risk, freedom), 1, freedom}) / risk ==
                  doctest::Approx(1));
    }
}

TEST_CASE("a fifth of the draws move neither their middle nor its error") {
    auto const quiet = middle_estimate({1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
    auto const disturbed = middle_estimate({1, 2, 3, 4, 5, 6, 7, 8, 900, 1000});
    CHECK(quiet.centre == 5.5);
    CHECK(disturbed.centre == 5.5);
    CHECK(disturbed.error == quiet.error);
    CHECK(quiet.freedom == 5);
}

TEST_CASE("noise alone moves a figure no more often than the risk allows, however few the draws") {
    std::mt19937 random{1};
    for (int const count : {1, 2, 3, 5, 10, 20}) {
        CAPTURE(count);
        int alarms = 0;
        for (int trial = 0; trial < 1000; ++trial) {
            draws const before = scattered(random, count, 1, 0.1);
            auto const moved = judge(before, scattered(random, count, 1, 0.1), {.least = 0}).moved;
            alarms += moved == movement::rose || moved == movement::fell ? 1 : 0;
        }
        CHECK(alarms < 70);
        CHECK((count < 10 || alarms > 25));
    }
}

TEST_CASE("more draws never catch less, but for the scatter of 200 trials") {
    std::mt19937 random{2};
    for (double const ratio : {1.1, 1.5, 2.0}) {
        for (double const noise : {0.01, 0.03, 0.05}) {
            int most = 0;
            for (int const count : {1, 2, 3, 4, 5, 6, 7, 8, 10, 30}) {
                int caught = 0;
                for (int trial = 0; trial < 200; ++trial) {
                    draws const before = scattered(random, count, 1, noise);
                    caught += judge(before, scattered(random, count, ratio, noise), {.risk = 0.001})
                                          .moved == movement::rose
                                  ? 1
                                  : 0;
                }
                CHECK_MESSAGE(caught >= most - 20, ratio, " with ", noise, " of noise, from ",
                              count);
                most = std::max(most, caught);
            }
            CHECK((ratio < 1.5 || most == 200));
        }
    }
}

TEST_CASE("draws that took turns are paired, and the machine's drift cancels") {
    std::mt19937 random{3};
    draws before = scattered(random, 12, 1, 0.5), after = before;
    for (auto& one : after) one.value *= 1.05;
    CHECK(judge(before, after, {}).moved == movement::unsure);
    for (std::size_t i = 0; i < before.size(); ++i)
        before[i].turn = after[i].turn = static_cast<std::int64_t>(i) + 1;
    after.erase(after.begin() + 3);
    judgement const paired = judge(before, after, {});
    CHECK(paired.moved == movement::rose);
    CHECK(paired.middle.pairs == 11);
    CHECK(paired.middle.change.centre == doctest::Approx(std::log(1.05)));
}

TEST_CASE("a stall that only the quicker side got to is not held against it") {
    for (int call = 2050; call < 5000; call += 70) {
        CAPTURE(call);
        std::vector const stall{static_cast<double>(call)};
        draws const slower = making(2500, 10, stall), quicker = making(2800, 9, stall);
        // Where both meet the stall, it is most of their time.
        bool const is_shared = call < 4500;
        CHECK(judge(slower, quicker, {}).moved == (is_shared ? movement::unsure : movement::fell));
        CHECK(judge(quicker, slower, {}).moved == (is_shared ? movement::unsure : movement::rose));
    }
    CHECK(judge(making(2500, 10, {}), making(2800, 9, {4700}), {}).shared_calls == 4500);
    CHECK(judge(making(2500, 10, {}), making(2800, 9, {4000}), {}).moved == movement::rose);
}

TEST_CASE("scatter that the reference workload shares hides no change, and makes none") {
    std::mt19937 random{4};
    auto const crowded = [&](double centre, double power) {
        draws all = scattered(random, 10, centre, 0.02);
        for (std::size_t i = 0; i < all.size(); ++i) {
            all[i].slowness = i % 3 == 0 ? 0.6 : 0;
            all[i].value *= std::exp(power * *all[i].slowness);
        }
        return all;
    };
    for (double const power : {0.0, 1.0}) {
        draws const before = crowded(1, power);
        CHECK(judge(before, crowded(1.2, power), {}).moved == movement::rose);
        CHECK(judge(before, crowded(1, power), {}).moved == movement::stayed);
    }
}

TEST_CASE("a program may feel a slower machine half as much again as the reference workload") {
    std::mt19937 random{5};
    auto const at = [&](double slowness, double power) {
        draws all = scattered(random, 10, std::exp(power * slowness), 0.001);
        for (auto& one : all) one.slowness = slowness;
        return all;
    };
    judgement const explained = judge(at(0, 0), at(0.3, 1.4), {});
    CHECK(explained.moved == movement::unsure);
    CHECK(explained.why == doubt::drift);
    CHECK(explained.bounds.low < 0);
    CHECK(judge(at(0, 0), at(0.3, 1.8), {}).moved == movement::rose);
}

TEST_CASE("most processes getting quicker is no gain while one gets much slower") {
    std::mt19937 random{6};
    draws const steady = scattered(random, 10, 1, 0.001);
    draws mixed = scattered(random, 10, 0.8, 0.001);
    CHECK(judge(steady, mixed, {}).moved == movement::fell);
    mixed.front().value = 10;
    for (auto const& found : {judge(steady, mixed, {}), judge(mixed, steady, {})}) {
        CHECK(found.moved == movement::unsure);
        CHECK(found.why == doubt::strays);
    }
}

TEST_CASE("a figure has stayed only if its interval rules out twice the least change") {
    std::mt19937 random{7};
    int stayed = 0;
    for (int trial = 1; trial <= 200; ++trial) {
        draws const before = scattered(random, 10, 1, 0.0005 * trial);
        judgement const found = judge(before, scattered(random, 10, 1, 0.0005 * trial), {});
        if (found.moved != movement::stayed) continue;
        ++stayed;
        CHECK(std::max(found.bounds.high, -found.bounds.low) <= 2 * std::log(1.03));
    }
    CHECK(stayed > 50);
}
