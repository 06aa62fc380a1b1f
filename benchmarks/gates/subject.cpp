// Ten unlike workloads for gates.py. An iteration does its workload TIMES or 100 times. The one
// whose number is in the environment variable SLOWER does it WORK times, which is more work from
// the same code. With --variants each has two, of which only `new` can be the slower, and `old` is
// the baseline. COPIES makes so many of all ten.
#include "../workloads.hpp"

#include <runsheet/main.hpp>
#include <runsheet/runsheet.hpp>

#include <cstdlib>
#include <string>

namespace {

int setting(char const* name, int otherwise) {
    char const* const text = std::getenv(name);
    return text != nullptr ? std::stoi(text) : otherwise;
}

} // namespace

int main(int argc, char** argv) {
    runsheet::suite suite{"gate"};
    bool has_variants = false;
    suite.flag("--variants", "Give each workload an old and a new variant",
               [&] { has_variants = true; });
    int position = 0;
    auto const add = [&](char const* name, std::size_t size, auto work) {
        int const usual_times = setting("TIMES", 100);
        int const new_times =
            position == setting("SLOWER", -1) ? setting("WORK", usual_times) : usual_times;
        auto const added =
            suite.add(std::to_string(position++) + '_' + name, [=](runsheet::state& state) {
                bool const is_old = has_variants && state.axis<std::string>("side") == "old";
                int const times = is_old ? usual_times : new_times;
                numbers input = padded_numbers(size);
                state.measure([&] {
                    for (int i = 0; i < times; ++i) {
                        runsheet::do_not_optimize(input);
                        runsheet::do_not_optimize(work(input));
                    }
                });
            });
        if (has_variants) added.axis("side", {"old", "new"}).baseline("side", "old");
    };
    suite.after_flags([&] {
        for (int copy = 0; copy < setting("COPIES", 1); ++copy) for_each_workload(add);
    });
    return runsheet::main(suite, argc, argv);
}
