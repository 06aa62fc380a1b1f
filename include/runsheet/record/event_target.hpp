#pragma once
// Where event rows go, and what they say of their origin.
#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace runsheet::detail {

/// The part of an experiment in which a row was logged.
BOOST_DEFINE_ENUM_CLASS(event_phase, set_up, first_call, warm_up, sample, tear_down)

/// What each row says of where it comes from.
struct EventOrigin {
    std::string run;
    std::optional<std::string> experiment;
    std::optional<std::int64_t> attempt;
    std::optional<event_phase> phase;
};
BOOST_DESCRIBE_STRUCT(EventOrigin, (), (run, experiment, attempt, phase))

/// Where events go, and what each row says of its origin.
struct event_target {
    std::string directory; ///< Empty where rows go only to a `row_sink`.
    std::string run;
    std::optional<std::string> experiment{};
    std::optional<std::int64_t> attempt{};
    std::optional<event_phase> phase{};
    std::string results_name = "results.jsonl"; ///< No table may take this file.
    bool paused = false;
    /// A thread holds a table's rows until it has this many bytes, at the risk of a crash.
    std::size_t held_bytes = 0;
    std::optional<std::uint64_t> file_limit{};
};

} // namespace runsheet::detail
