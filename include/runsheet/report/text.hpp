#pragma once
// Small operations on names.
#include <cctype>
#include <fnmatch.h>
#include <string>
#include <string_view>
#include <utility>

namespace runsheet::detail::report {

inline std::string lower_case(std::string text) {
    for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return text;
}

template <class Range>
concept text_range = requires(Range range) { std::string{} += *range.begin(); };

template <text_range Names>
std::string joined(Names&& names, std::string_view separator = ", ") {
    std::string text;
    bool first = true;
    for (auto const& name : names) (text += std::exchange(first, false) ? "" : separator) += name;
    return text;
}

/// Such as `a, b, c and 4 more`.
template <text_range Names>
std::string first_few(Names&& names, std::size_t most = 3) {
    std::string text;
    std::size_t count = 0;
    for (auto const& name : names) {
        if (count++ < most) (text += count == 1 ? "" : ", ") += name;
    }
    return count <= most ? text : text + " and " + std::to_string(count - most) + " more";
}

/// `pattern` is a name, or has the shell's wildcards.
inline bool name_matches(std::string const& pattern, std::string const& name) {
    return pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

} // namespace runsheet::detail::report
