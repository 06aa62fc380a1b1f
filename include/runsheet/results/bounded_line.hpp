#pragma once
// Keeps a result's line within what readers take.
#include <runsheet/results/line_text.hpp>

#include <cstddef>
#include <functional>
#include <map>
#include <string>

namespace runsheet::detail {

/// Cuts the texts that the benchmark chose to 16 KiB each, and its warnings to 100.
inline void cut_texts(result_line& result) {
    auto const cut = [](std::string& text) {
        constexpr std::size_t most = 16'384;
        if (text.size() > most) text.erase(most) += " (cut)";
    };
    if (result.error) cut(*result.error);
    if (result.warnings.size() > 100) {
        result.warnings.resize(100);
        result.warning_kinds.resize(100);
        result.warnings.push_back({"further warnings were cut"});
    }
    for (auto& said : result.warnings) cut(said.text);
    for (auto* const texts : {&result.missing, &result.context.labels}) {
        for (auto& [name, text] : *texts) cut(text);
    }
}

/// Leaves out the values of the largest keys until the line fits, and says which. Times go last.
inline std::string bounded_line(result_line& result) {
    auto const size_of = [](auto const& part) { return json_of(part).size(); };
    constexpr std::size_t room = longest_line - (std::size_t{1} << 20U);
    if (std::string line = to_line(result); line.size() <= room) return line;
    cut_texts(result);
    std::multimap<std::pair<bool, std::size_t>, std::string, std::greater<>> by_size;
    for (auto const& [key, described] : result.keys) {
        std::size_t size = 0;
        for (auto const& [name, samples] : result.metrics)
            size += name == key ? size_of(samples) : 0;
        for (auto const& [name, value] : result.first_call)
            size += name == key ? size_of(value) : 0;
        bool const is_time = described.unit == "s" && described.type == value_class::real;
        by_size.emplace(std::pair{!is_time && size > room / 100, size}, key);
    }
    std::size_t size = size_of(result);
    for (auto const& [rank, key] : by_size) {
        if (size <= room) break;
        size -= rank.second;
        auto const is_cut = [&cut = key](auto const& named) { return named.first == cut; };
        std::erase_if(result.metrics, is_cut);
        std::erase_if(result.first_call, is_cut);
        std::erase_if(result.missing, is_cut);
        result.missing.emplace_back(key, "its values would have made the line longer than 64 MiB");
        result.warnings.push_back({"the file lacks the values of " + key +
                                   ", which would have made its line longer than 64 MiB"});
    }
    return to_line(result);
}

} // namespace runsheet::detail
