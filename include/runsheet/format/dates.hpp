#pragma once
// Dates as text, in UTC.
#include <array>
#include <cmath>
#include <ctime>
#include <optional>
#include <string>

namespace runsheet::detail {

/// `pattern` is strftime's. Empty for a time that is no date.
inline std::string date_text(double since_epoch, char const* pattern = "%Y-%m-%d %H:%M:%S") {
    if (!(std::abs(since_epoch) < 2.5e11)) return {};
    auto const whole = static_cast<std::time_t>(std::floor(since_epoch));
    std::tm parts{};
    gmtime_r(&whole, &parts);
    std::array<char, 64> text{};
    return {text.data(), std::strftime(text.data(), text.size(), pattern, &parts)};
}

/// Reads `2018-06-25 12:43:51`, which it takes for UTC, and `2026-12-25T07:39:00+01:00`.
inline std::optional<double> parse_date(std::string text) {
    if (text.size() > 10 && text[10] == 'T') text[10] = ' ';
    std::tm parts{};
    char const* const rest = strptime(text.c_str(), "%Y-%m-%d %H:%M:%S", &parts);
    if (rest == nullptr) return std::nullopt;
    std::tm zone{};
    long const offset = strptime(rest, "%z", &zone) != nullptr ? zone.tm_gmtoff : 0;
    return static_cast<double>(timegm(&parts) - offset);
}

} // namespace runsheet::detail
