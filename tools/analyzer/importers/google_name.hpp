#pragma once
// What the name of one of Google Benchmark's cases says.
#include "input/limits.hpp"
#include "model/result.hpp"

#include <runsheet/format/parse_numbers.hpp>
#include <runsheet/format/take_until.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace runsheet::detail::analyzer {

/// `Copy/4096/threads:2/real_time` is the benchmark Copy with the axes arg0 and threads.
struct google_name {
    std::string benchmark;
    entries axes;
    std::string plain; ///< Without the parts that only say how to measure.
    std::optional<double> repeats;
    double threads = 1;
    bool rates_use_wall_time = false;
    bool counts_process_time = false;

    explicit google_name(std::string_view name) {
        plain = benchmark = take_until(name, "/");
        while (!name.empty()) {
            if (axes.size() >= most_keys) throw refused_input{"a name is past 5,000 arguments"};
            read_part(take_until(name, "/"));
        }
    }

private:
    /// A number where `text` is one in its plainest spelling.
    static cell typed_argument(std::string_view text) {
        if (auto const whole = parse_plain<std::int64_t>(text); whole && json_of(*whole) == text)
            return *whole;
        if (auto const real = parse_plain<double>(text); real && json_of(*real) == text)
            return *real;
        return std::string{text};
    }

    void read_part(std::string_view part) {
        static std::set<std::string_view> const settings{
            "min_time", "min_warmup_time", "iterations", "repeats", "real_time", "process_time"};
        auto mark = part.find('=');
        if (mark == std::string_view::npos && part.find("::") == std::string_view::npos)
            mark = part.rfind(':');
        auto const label = part.substr(0, mark);
        cell const value = typed_argument(part.substr(mark + 1));
        if (label == "repeats") repeats = number_of(value);
        if (label == "threads") threads = number_of(value).value_or(1);
        rates_use_wall_time = rates_use_wall_time || part == "real_time" || part == "manual_time";
        counts_process_time = counts_process_time || part == "process_time";
        if (settings.contains(label)) return;
        if (part != "threads:1") (plain += '/') += part;
        if (part == "manual_time") return; // Its time is of something else, so it stays in `plain`.
        if (mark != std::string_view::npos && mark != 0) {
            axes.push_back({std::string{label}, value});
        } else if (axes.empty() && !number_of(typed_argument(part))) {
            (benchmark += '/') += part;
        } else {
            axes.push_back({"arg" + std::to_string(unnamed_++), typed_argument(part)});
        }
    }

    std::size_t unnamed_ = 0;
};

} // namespace runsheet::detail::analyzer
