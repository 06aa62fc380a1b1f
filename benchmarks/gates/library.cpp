#include "library.hpp"

#include <runsheet/measure/do_not_optimize.hpp>

std::vector<library_case> library_cases() {
    std::vector<library_case> all;
    for_each_workload([&](char const* name, std::size_t size, auto work) {
        int const times = times_of_case(static_cast<int>(all.size()));
        all.push_back({std::to_string(all.size()) + '_' + name, size, [=](numbers& input) {
                           for (int i = 0; i < times; ++i) {
                               runsheet::do_not_optimize(input);
                               runsheet::do_not_optimize(work(input));
                           }
                       }});
    });
    return all;
}
