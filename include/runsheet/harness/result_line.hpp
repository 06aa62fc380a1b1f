#pragma once
// One line of results.jsonl. Its start and end are fixed, so resume reads it with no JSON parser.
#include <runsheet/format/json_object.hpp>
#include <runsheet/harness/context.hpp>
#include <runsheet/harness/run_here.hpp>
#include <runsheet/record/append_lines.hpp>

#include <chrono>
#include <cstdio>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace runsheet::detail {

inline constexpr std::string_view line_start = R"({"runsheet":1,"run":)";
inline constexpr std::string_view line_end = R"(,"runsheet_end":true})";
static_assert(format_version == 1, "line_start spells out the version");

inline std::string result_line(std::string const& suite, experiment const& which,
                               options const& flags, attempt_id const& attempt,
                               std::string const& fingerprint, outcome const& result) {
    json_object axes;
    for (auto const& each : which.at) axes.add_json(each.axis, each.value.json);
    std::chrono::sys_time<std::chrono::microseconds> const began{
        std::chrono::microseconds{attempt.number}};
    return json_object{}
               .add("runsheet", format_version)
               .add("run", attempt.run)
               .add("id", which.id)
               .add("status", result.how)
               .add("suite", suite)
               .add("benchmark", which.benchmark->name)
               .add("axes", axes)
               .add("timestamp", began)
               .add_members(result.numbers)
               .add("error", result.how == status::ok ? std::nullopt : std::optional{result.error})
               .add("context", context_json(which.benchmark->build, result.gpus, flags))
               .add_members(result.description)
               .add_json("warnings", json_array(result.warnings, json_of<std::string>))
               .add("output", unless_empty(result.output))
               .add_json("lost_events", result.lost_events)
               .add("attempt", attempt.number)
               .add("fingerprint", fingerprint)
               .add("runsheet_end", true)
               .text() +
           '\n';
}

/// If the line cannot be written, prints it, so that it is not lost, and throws.
inline void append_result(options const& flags, std::string const& id, std::string const& line) {
    try {
        append_lines(flags.results_path(), line, durability::on_disk);
    } catch (std::exception const& error) {
        std::fputs(line.c_str(), stderr);
        throw std::runtime_error{error.what() + ("; the result of " + id) +
                                 " was printed to standard error instead"};
    }
}

} // namespace runsheet::detail
