// One benchmark with the 24-field record. Only the time to build it counts.
#include "../described_record.hpp"

#include <runsheet/main.hpp>

int main(int argc, char** argv) {
    runsheet::suite suite{"rebuild"};
    suite
        .add("step",
             [](runsheet::state& state) {
                 auto const size = state.axis<std::uint64_t>("size");
                 state.measure([&](Step& m) { m.nodes += size; });
             })
        .axis("size", {1024, 65536});
    return runsheet::main(suite, argc, argv);
}
