#include <runsheet/runsheet.hpp>

struct Rewrite {
    std::string rule;
    int nodes_removed;
    std::optional<std::string> graph;
};
BOOST_DESCRIBE_STRUCT(Rewrite, (), (rule, nodes_removed, graph))

int main() {
    runsheet::event_log const log{"output"}; // Under runsheet::main the log is already on.
    runsheet::event_scope const scope{"0/0"};
    runsheet::log_event<"rewrites">(Rewrite{
        .rule = "fold_constants",
        .nodes_removed = 3,
        .graph = runsheet::artifact([] { return "x = input()\nreturn x * 6\n"; }),
    });
    return log.lost() == 0 ? 0 : 1;
}
