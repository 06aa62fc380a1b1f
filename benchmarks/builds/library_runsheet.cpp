// A library's file that only declares metrics and records to them. Only the time to compile it
// counts.
#include <runsheet/recorder.hpp>

struct Planner {
    std::uint64_t plans;
    double load;
    runsheet::distribution<double> cost;
};
BOOST_DESCRIBE_STRUCT(Planner, (), (plans, load, cost))

void note_plan(double load, double cost) {
    using planner = runsheet::recorder<Planner>;
    planner::record<&Planner::plans>(1);
    planner::record<&Planner::load>(load);
    planner::record<&Planner::cost>(cost);
}
