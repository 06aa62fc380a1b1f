#pragma once

// Student's t distribution. Boost.Math has it too, but is too much for every benchmark to compile.

#include <algorithm>
#include <cmath>

namespace runsheet::detail {

/// The two tails beyond some t, which are the incomplete beta function of df / (df + t²).
struct student_tails {
    double logarithm; ///< Of their probability.
    double slope;     ///< Of that, by the logarithm of t.

    /// `t` is above 0.
    student_tails(double t, double freedom) {
        double const df = std::min(freedom, 1000.0);
        double const half = df / 2, x = df / (df + t * t), rest = t * t / (df + t * t);
        int sign = 0;
        double const front = half * std::log(x) + std::log(rest) / 2 + lgamma_r(half + 0.5, &sign) -
                             lgamma_r(half, &sign) - lgamma_r(0.5, &sign);
        logarithm = t > 2 ? front + std::log(series(half, 0.5, x))
                          : std::log1p(-std::exp(front) * series(0.5, half, rest));
        slope = -2 * std::exp(front - logarithm);
    }

private:
    /// The hypergeometric series of I_x(a, b), less its factor x^a (1 - x)^b / B(a, b).
    static double series(double a, double b, double x) {
        double sum = 1, term = 1;
        for (int n = 0; term > 1e-17 * sum; ++n) sum += term *= x * (a + b + n) / (a + 1 + n);
        return sum / a;
    }
};

/// The t that is exceeded, on either side, with probability `risk`. By Newton's method.
[[gnu::noinline]] inline double student_reach(double risk, double freedom) {
    double t = 3;
    for (int round = 0; round < 50; ++round) {
        student_tails const tails{t, freedom};
        double const step = (std::log(risk) - tails.logarithm) / tails.slope;
        t *= std::exp(step);
        if (std::abs(step) < 1e-7) break;
    }
    return t;
}

} // namespace runsheet::detail
