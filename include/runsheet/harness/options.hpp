#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// The two sides of `text`, which `flag` takes in the `form` NAME=VALUE.
inline std::pair<std::string, std::string>
split_pair(std::string const& flag, std::string const& form, std::string const& text) {
    auto const equals = text.find('=');
    if (equals == 0 || equals == std::string::npos) {
        throw std::invalid_argument{flag + " takes " + form + ", not \"" + text + '"'};
    }
    return {text.substr(0, equals), text.substr(equals + 1)};
}

/// Splits at commas, but not inside `<>`, which type names have, nor at `\,`.
inline std::vector<std::string> split_values(std::string const& list) {
    std::vector<std::string> values{""};
    bool const brackets_pair = std::ranges::count(list, '<') == std::ranges::count(list, '>');
    int depth = 0;
    for (char const c : list) {
        if (brackets_pair) depth += c == '<' ? 1 : c == '>' ? -1 : 0;
        if (c == ',' && values.back().ends_with('\\')) {
            values.back().back() = c;
        } else if (c == ',' && depth <= 0) {
            values.emplace_back();
        } else {
            values.back() += c;
        }
    }
    return values;
}

/// The command line, checked.
struct options {
    std::vector<std::string> filters;
    std::vector<std::string> excludes;
    std::map<std::string, std::vector<std::string>> axes;
    std::size_t total_partitions = 1;
    std::size_t partition_id = 0;

    std::optional<std::uint64_t> repeat;
    std::optional<std::uint64_t> iterations;
    double time_budget = 2;

    std::string output_dirname = "output";
    std::string output_basename = "results.jsonl";
    std::map<std::string, std::string> labels;

    std::optional<std::string> run_id;
    bool no_resume = false;
    bool retry_failed = false;

    std::vector<std::string> devices;
    bool in_process = false;
    double subprocess_timeout = 1800;
    bool print_subprocess = false;
    bool progress_bar = false;
    bool list = false;
    bool dry_run = false;

    /// The probe flags and the program's own options, as given: they may change any result.
    std::vector<std::string> own_arguments;

    void add_label(std::string const& pair) {
        auto const [name, value] = split_pair("--label", "NAME=VALUE", pair);
        labels[name] = value;
    }

    [[nodiscard]] std::string results_path() const {
        return output_dirname + '/' + output_basename;
    }
};

} // namespace runsheet::detail
