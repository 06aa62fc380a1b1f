#pragma once
// What came of one experiment, in a form that a child can send to its parent.
#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>
#include <boost/describe/enum_to_string.hpp>
#include <string>
#include <vector>

namespace runsheet::detail {

BOOST_DEFINE_ENUM_CLASS(status, ok, skipped, error, crashed, timeout)

constexpr bool is_failure(status of) { return of != status::ok && of != status::skipped; }

inline std::string name_of(status how) { return boost::describe::enum_to_string(how, ""); }

/// One cell of the table that ends a run.
struct shown_value {
    std::string heading;
    std::string text;
    bool worth_a_column = true;
};
BOOST_DESCRIBE_STRUCT(shown_value, (), (heading, text, worth_a_column))

struct outcome {
    status how = status::ok;
    std::string error{};
    bool finished = true;
    std::string numbers = R"("iterations":null,"metrics":{},"first_call":{},"missing":{})";
    std::string description = R"("keys":{},"passes":{},"pooled":{},"noise":null)";
    std::string gpus{}; ///< See `context_json`.
    std::string output{};
    std::string lost_events = "null"; ///< JSON, as are `numbers` and `description`.
    std::vector<std::string> warnings{};
    std::vector<std::string> not_measured{};
    std::vector<shown_value> shown{};
};
BOOST_DESCRIBE_STRUCT(outcome, (),
                      (how, error, finished, numbers, description, gpus, output, lost_events,
                       warnings, not_measured, shown))

} // namespace runsheet::detail
