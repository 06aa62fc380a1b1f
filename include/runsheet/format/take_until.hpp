#pragma once
#include <algorithm>
#include <string_view>

namespace runsheet::detail {

/// Takes what comes before the next `end` from the front of `text`, and drops the `end`.
inline std::string_view take_until(std::string_view& text, std::string_view end) {
    auto const taken = text.substr(0, text.find(end));
    text.remove_prefix(std::min(taken.size() + end.size(), text.size()));
    return taken;
}

} // namespace runsheet::detail
