#include <runsheet/runsheet.hpp>

#include <iostream>

struct Joules {
    double value;
};

template <>
struct runsheet::unit<Joules> {
    static constexpr std::string_view suffix = "_joules";
    static double to_number(Joules energy) { return energy.value; }
    static Joules from_number(double value) { return {value}; }
};

struct Link {
    std::uint64_t packets;
    runsheet::bytes sent;
};
BOOST_DESCRIBE_STRUCT(Link, (), (packets, sent))

struct Step {
    std::chrono::microseconds wait;
    std::optional<Joules> energy;
    runsheet::peak<int> queue_depth;
    runsheet::named<"class", std::string> kind;
    runsheet::prefixed<"nccl", Link> link;
};
BOOST_DESCRIBE_STRUCT(Step, (), (wait, energy, queue_depth, kind, link))

int main() {
    Step step{};
    step.wait = std::chrono::microseconds{1500};
    step.queue_depth.observe(7);
    step.kind = "all_reduce";
    step.link.packets += 2;

    std::cout << runsheet::to_json(step) << '\n'
              << runsheet::csv_header<Step>() << '\n'
              << runsheet::to_csv(runsheet::add(step, step)) << '\n';
}
