// The benchmark of library.hpp, which duels.py links.
#include "library.hpp"

#include <runsheet/main.hpp>

int main(int argc, char** argv) {
    runsheet::suite suite{"gate"};
    for (auto const& one : library_cases()) {
        suite.add(one.name, [one](runsheet::state& state) {
            numbers input = padded_numbers(one.size);
            state.measure([&] { one.iterate(input); });
        });
    }
    return runsheet::main(suite, argc, argv);
}
