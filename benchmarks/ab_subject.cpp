// Ten unlike workloads for ab_gate.sh. Each iteration does one 20 times, or 21 times for the one
// whose number is in the environment variable SLOWER, which is 5% more work from the same code.
#include "workloads.hpp"

#include <runsheet/main.hpp>
#include <runsheet/runsheet.hpp>

#include <cstdlib>

int main(int argc, char** argv) {
    runsheet::suite suite{"gate"};
    char const* const slower = std::getenv("SLOWER");
    int position = 0;
    for_each_workload([&](char const* name, std::size_t size, auto work) {
        int const times = slower != nullptr && slower == std::to_string(position) ? 21 : 20;
        suite.add(std::to_string(position++) + '_' + name, [=](runsheet::state& state) {
            numbers input = random_numbers(size);
            state.measure([&] {
                for (int i = 0; i < times; ++i) {
                    runsheet::do_not_optimize(input);
                    runsheet::do_not_optimize(work(input));
                }
            });
        });
    });
    return runsheet::main(suite, argc, argv);
}
