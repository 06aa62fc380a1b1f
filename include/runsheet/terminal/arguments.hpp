#pragma once
// Pairs and lists in the value of a flag, and a flag that is misspelt.
#include <runsheet/schema/concat.hpp>

#include <algorithm>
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
        fail<std::invalid_argument>({flag, " takes ", form, ", not \"", text, "\""});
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

/// Names the one of the `known` flags that shares the most pairs of neighbouring letters with it.
inline std::string unknown_flag(std::vector<std::string> const& known,
                                std::string const& argument) {
    std::string const typed = argument.substr(0, argument.find('='));
    std::pair<double, std::string> best{0.25, ""};
    for (auto const& name : known) {
        double shared = 0;
        for (std::size_t i = 2; i + 1 < name.size(); ++i)
            shared += typed.find(name.substr(i, 2)) != std::string::npos ? 1 : 0;
        best = std::max(best,
                        {2 * shared / static_cast<double>(name.size() - 2 + typed.size()), name});
    }
    return concat({"unknown flag ", typed,
                   best.second.empty() ? "; see --help"
                                       : concat({"; did you mean ", best.second, "? See --help"})});
}

} // namespace runsheet::detail
