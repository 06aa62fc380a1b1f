// expect: already has this member
// expect: Row::phase
#include <runsheet/record/events.hpp>

struct Row {
    int phase;
};
BOOST_DESCRIBE_STRUCT(Row, (), (phase))

int main() { runsheet::log_event<"rows">(Row{}); }
