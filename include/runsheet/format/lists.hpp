#pragma once
// Names as a list in a sentence.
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

} // namespace runsheet::detail
