// Twenty microbenchmarks, as micro_google.cpp has them.
#include "../workloads.hpp"

#include <runsheet/main.hpp>
#include <runsheet/runsheet.hpp>

int main(int argc, char** argv) {
    runsheet::suite suite{"micro"};
    for_each_workload([&](char const* name, std::size_t size, auto work) {
        suite
            .add(name,
                 [=](runsheet::state& state) {
                     numbers const input = padded_numbers(state.axis<std::size_t>("size"));
                     state.measure([&] { return work(input); });
                 })
            .axis("size", {size, 4 * size});
    });
    return runsheet::main(suite, argc, argv);
}
