// The harness's names. With FAIL in the environment, one experiment fails.
#include <runsheet/main.hpp>
#include <runsheet/runsheet.hpp>

#include <cstdlib>

BOOST_DEFINE_ENUM_CLASS(Order, up, down)

struct Work {
    std::uint64_t items;
    runsheet::bytes input;
    runsheet::higher_is_better<double> rate;
    std::optional<int> never;
    Order order;
    bool warm;
    std::string note;
    runsheet::peak<int> depth;
    runsheet::tally reasons;
    runsheet::distribution<int> size;
    std::chrono::system_clock::time_point at;
};
BOOST_DESCRIBE_STRUCT(Work, (),
                      (items, input, rate, never, order, warm, note, depth, reasons, size, at))

struct Rewrite {
    std::string rule;
    std::optional<std::string> graph;
};
BOOST_DESCRIBE_STRUCT(Rewrite, (), (rule, graph))

struct Runs {
    runsheet::gauge<int> runs;
};
BOOST_DESCRIBE_STRUCT(Runs, (), (runs))

struct replaying_probe {
    static constexpr runsheet::pass pass = runsheet::pass::counters;
    static constexpr bool sets_up_each_sample = false;
    int runs = 0;

    void check() {}
    void prepare() {}
    void start() { ++runs; }
    void stop() {}
    [[nodiscard]] bool again() const { return runs % 2 != 0; }
    void abandon() { runs = 0; }
    Runs collect() { return {std::exchange(runs, 0)}; }
};

void work(runsheet::state& state) {
    auto const size = state.axis<std::uint64_t>("size");
    auto const order = state.axis<Order>("order");
    runsheet::log_event<"rewrites">(Rewrite{"fold", runsheet::artifact([] { return "x * 6\n"; })});
    state.before_each_sample([](std::uint64_t /*iterations*/) {});
    state.after_each_sample([] {});
    state.items_per_iteration(size);
    state.bytes_per_iteration(8 * size);
    state.warn("a warning of its own");
    state.measure([&](Work& m) {
        m.items += size;
        m.input += runsheet::bytes{8 * size};
        m.rate = 0.5;
        m.order = order;
        m.warm = true;
        m.note = "=\"µ\",\n";
        m.depth.observe(7);
        m.reasons.add("a");
        m.size.observe(3);
        m.at = std::chrono::system_clock::time_point{std::chrono::seconds{1'700'000'000}};
    });
}

runsheet::registration const typed{[](runsheet::suite& suite) {
    suite.add("typed", "type", boost::hana::tuple_t<int, float>, [](runsheet::state& state, auto) {
        state.before_each_sample([] {});
        state.measure([] { return 1; });
    });
}};

int main(int argc, char** argv) {
    runsheet::suite suite{"promise"};
    runsheet::benchmark_handle const added = suite.add("work", work);
    added.axis("size", std::vector{1024, 2048}).axis("order", {Order::up, Order::down});
    suite.add("skip", [](runsheet::state& state) { state.skip("not today"); })
        .axis("share", {0, 0.5})
        .axis("name", {"a"})
        .axis("on", {true});
    suite
        .add("flaky",
             [](runsheet::state& state) {
                 if (std::getenv("FAIL") != nullptr) throw std::runtime_error{"told to fail"};
                 state.measure([] {});
             })
        .probe(runsheet::resource_probe{});
    suite.flag("--replay", "Attach a probe", [&] { suite.probe(replaying_probe{}); })
        .option("--data", "Name an input", [&](std::string const& path) { suite.input(path); })
        .after_flags([&] { suite.label("team", "compilers").input("server", "7.0"); });
    return runsheet::main(suite, argc, argv);
}
