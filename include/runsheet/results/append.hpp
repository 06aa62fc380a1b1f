#pragma once
// Where results go, and adding one there.
#include <runsheet/posix/append_lines.hpp>
#include <runsheet/record/event_sink.hpp>
#include <runsheet/results/bounded_line.hpp>
#include <runsheet/terminal/arguments.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <map>
#include <stdexcept>
#include <string>

namespace runsheet::detail {

/// The flags of every program that writes results.
struct output_options {
    std::string output_dirname = "output";
    std::string output_basename = "results.jsonl";
    std::map<std::string, std::string> labels;

    void add_label(std::string const& pair) {
        auto const [name, value] = split_pair("--label", "NAME=VALUE", pair);
        labels[name] = value;
    }

    [[nodiscard]] std::string results_path() const {
        return concat({output_dirname, "/", output_basename});
    }
};

/// Since the epoch.
inline std::int64_t microseconds_now() {
    auto const now = floor<std::chrono::microseconds>(std::chrono::system_clock::now());
    return now.time_since_epoch().count();
}

/// Has `of` begin now, as a try whose number is above `latest` whatever the clock says.
inline void begin_attempt(result& of, std::string const& run, std::int64_t latest) {
    std::int64_t const began = microseconds_now();
    of.run = run;
    of.timestamp = static_cast<double>(began) / 1e6;
    of.attempt = std::max(began, latest + 1);
}

inline std::int64_t attempt_number(result const& of) { return std::get<std::int64_t>(of.attempt); }

/// If the line cannot be written, prints it, so that it is not lost, and throws. One that is too
/// long is cut first, and gains a warning.
inline void append_result(output_options const& to, result& finished) {
    std::string const line = bounded_line(finished);
    try {
        append_lines(to.results_path(), line, durability::on_disk);
    } catch (std::exception const& error) {
        std::fputs(line.c_str(), stderr);
        fail<std::runtime_error>({error.what(), "; the result of ", finished.id,
                                  " was printed to standard error instead"});
    }
    events().writer.show_receiver("results", line);
}

} // namespace runsheet::detail
