// expect: type is not supported
// expect: Metrics::name
#include <runsheet/runsheet.hpp>

struct Metrics {
    char const* name;
};
BOOST_DESCRIBE_STRUCT(Metrics, (), (name))

void benchmark(runsheet::state& state) {
    state.measure([](Metrics&) {});
    std::puts(runsheet::to_csv(runsheet::add(Metrics{}, Metrics{})).c_str());
}
