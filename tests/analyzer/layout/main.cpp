#include "kernel.hpp"

#include <runsheet/main.hpp>

int main(int argc, char** argv) {
    runsheet::suite suite{"l"};
    suite.add("kernel",
              [](runsheet::state& state) { state.measure([] { return kernel(1, 1.0001); }); });
    return runsheet::main(suite, argc, argv);
}
