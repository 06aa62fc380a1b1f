// The code under test, in a file of its own as a library's is. PADDING moves it, DIVIDES changes
// one instruction for another, and STEPS changes the work of an inlined function.
#include "kernel.hpp"

#define TEXT_OF(number) #number
#define SKIP(bytes) asm(".text\n.skip " TEXT_OF(bytes))
SKIP(PADDING);

namespace {

[[gnu::always_inline]] inline double scale(double value, double by) {
    for (int i = 0; i < STEPS; ++i) {
        value = DIVIDES != 0 ? value / by : value * by;
        asm volatile("");
    }
    return value;
}

[[gnu::always_inline]] inline double shift(double value, double by) {
    for (int i = 0; i < 300; ++i) {
        value += by;
        asm volatile("");
    }
    return value;
}

} // namespace

double kernel(double value, double by) { return shift(scale(value, by), by); }
