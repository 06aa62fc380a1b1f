#pragma once
// Where results go, and adding one there.
#include <runsheet/posix/append_lines.hpp>
#include <runsheet/record/event_sink.hpp>
#include <runsheet/results/bounded_line.hpp>
#include <runsheet/terminal/arguments.hpp>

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
        return output_dirname + '/' + output_basename;
    }
};

/// If the line cannot be written, prints it, so that it is not lost, and throws. One that is too
/// long is cut first, and gains a warning.
inline void append_result(output_options const& to, result_line& result) {
    std::string const line = bounded_line(result);
    try {
        append_lines(to.results_path(), line, durability::on_disk);
    } catch (std::exception const& error) {
        std::fputs(line.c_str(), stderr);
        throw std::runtime_error{error.what() + ("; the result of " + result.id) +
                                 " was printed to standard error instead"};
    }
    events().writer.show_receiver("results", line);
}

} // namespace runsheet::detail
