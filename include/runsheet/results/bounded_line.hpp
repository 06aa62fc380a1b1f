#pragma once

// Keeps a result's line within what readers take.

#include <runsheet/results/write_line.hpp>
#include <runsheet/schema/concat.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace runsheet::detail {

/// Cuts the texts that the benchmark chose to 16 KiB each, and its warnings to 100.
inline void cut_texts(result& of) {
    auto const cut = [](std::string& text) {
        constexpr std::size_t most = 16'384;
        if (text.size() > most) text.erase(most) += " (cut)";
    };
    cut(of.error);
    if (of.warnings.size() > 100) {
        while (of.warnings.size() > 100) of.warnings.pop_back();
        of.warn("further warnings were cut");
    }
    for (auto& said : of.warnings) cut(said.text);
    for (auto& key : of.metrics) cut(key.why_missing);
    for (auto& label : of.labels) {
        if (auto* const text = std::get_if<std::string>(&label.value)) cut(*text);
    }
}

inline std::size_t size_of_values(metric const& key) {
    std::string text;
    text_buffer out{text};
    put_samples(out, key);
    put_json(out, key.first);
    put_json(out, key.later_first_calls);
    return out.size();
}

/// Leaves out the values of the largest keys until the line fits, and says which. Times go last.
inline std::string bounded_line(result& of) {
    constexpr std::size_t room = longest_line - (std::size_t{1} << 20U);
    if (std::string line = to_line(of); line.size() <= room) return line;
    cut_texts(of);
    std::vector<std::size_t> ranks;
    std::size_t size = to_line(of).size();
    for (auto const& key : of.metrics) {
        std::size_t const own = size_of_values(key);
        bool const is_time = key.unit == "s" && key.type == value_class::real;
        ranks.push_back(!is_time && own > room / 100 ? own + size : own);
    }
    for (std::size_t left = ranks.size(); left != 0 && size > room; --left) {
        auto const largest = std::ranges::max_element(ranks);
        metric& key = of.metrics[static_cast<std::size_t>(largest - ranks.begin())];
        *largest = 0;
        size -= size_of_values(key);
        key.numbers.clear();
        key.cells.clear();
        key.round_sizes.clear();
        key.first = {};
        key.later_first_calls.clear();
        key.has_first_call = false;
        key.why_missing = "its values would have made the line longer than 64 MiB";
        of.warn(concat({"the file lacks the values of ", key.key,
                        ", which would have made its line longer than 64 MiB"}));
    }
    return to_line(of);
}

} // namespace runsheet::detail
