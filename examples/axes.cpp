#include <runsheet/main.hpp>

#include <boost/hana/tuple.hpp>

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

BOOST_DEFINE_ENUM_CLASS(Order, shuffled, sorted)

template <class T>
void sort_values(runsheet::state& state, boost::hana::basic_type<T> /*type*/) {
    std::vector<T> values(state.axis<std::size_t>("size"));
    if (values.empty()) state.skip("there is nothing to sort");
    std::iota(values.begin(), values.end(), T{});

    std::mt19937 random{1};
    if (state.axis<Order>("order") == Order::shuffled) {
        state.before_each_sample([&] { std::ranges::shuffle(values, random); });
    }
    state.items_per_iteration(values.size());
    state.measure([&] { std::ranges::sort(values); });
}

// A registration can stand in any file of the program.
runsheet::registration const sorting{[](runsheet::suite& suite) {
    suite
        .add("sort", "type", boost::hana::tuple_t<int, double>,
             [](runsheet::state& state, auto type) { sort_values(state, type); })
        .axis("order", {Order::shuffled, Order::sorted})
        .axis("size", {10'000});
}};

int main(int argc, char** argv) {
    runsheet::suite suite{"axes"};
    return runsheet::main(suite, argc, argv);
}
