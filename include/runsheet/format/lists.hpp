#pragma once
// Lists and counts in a sentence.
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace runsheet::detail {

template <class Range>
concept text_range = requires(Range range) { std::string{} += *range.begin(); };

template <text_range Names>
std::string joined(Names&& names, std::string_view separator = ", ") {
    std::string text;
    bool first = true;
    for (auto const& name : names) (text += std::exchange(first, false) ? "" : separator) += name;
    return text;
}

/// Such as `a, b, c and 4 more`, or `none`.
template <text_range Names>
std::string first_few(Names&& names, std::size_t most = 3) {
    std::string text;
    std::size_t count = 0;
    for (auto const& name : names) {
        if (count++ < most) (text += count == 1 ? "" : ", ") += name;
    }
    if (count == 0) return "none";
    return count <= most ? text : text + " and " + std::to_string(count - most) + " more";
}

/// Such as `1 run` or `2 runs`.
inline std::string count_of(std::size_t count, std::string const& noun) {
    return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

} // namespace runsheet::detail
