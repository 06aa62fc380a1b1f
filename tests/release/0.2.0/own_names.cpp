// A program for 0.1.0 whose own flags, axes and keys have names that 0.2.0 gave to built-in ones.
#include <runsheet/main.hpp>
#include <runsheet/runsheet.hpp>

struct Own {
    std::uint64_t instructions;
    std::uint64_t heap_allocations;
    std::uint64_t sample_round;
    std::string top_function;
};
BOOST_DESCRIBE_STRUCT(Own, (), (instructions, heap_allocations, sample_round, top_function))

int main(int argc, char** argv) {
    runsheet::suite suite{"own"};
    std::uint64_t amount = 0;
    suite.option("--processes", "Workers",
                 [&](std::string const& count) { amount += std::stoull(count); });
    suite.flag("--profile-instructions", "Mine", [&] { amount += 10; });
    suite.flag("--profile-functions", "Mine", [&] { amount += 100; });
    if (std::getenv("OWN_ALLOCATIONS") != nullptr)
        suite.flag("--profile-allocations", "Mine", [&] { amount += 1000; });
    suite
        .add("work",
             [&](runsheet::state& state) {
                 state.measure([&](Own& m) {
                     m.instructions += amount;
                     m.heap_allocations += 7;
                     m.sample_round += 8;
                     m.top_function = "mine";
                 });
             })
        .axis("threads", {4})
        .axis("sample_rounds", {9})
        .axis("commit", {"abc"});
    return runsheet::main(suite, argc, argv);
}
