#pragma once
// The date and the name of a run, from a file that gives its date as text.
#include "model/result.hpp"

#include <runsheet/format/dates.hpp>

#include <cstring>
#include <ctime>
#include <optional>
#include <string>

namespace runsheet::detail::analyzer {

/// Reads `2018-06-25 12:43:51`, which it takes for UTC, and `2026-12-25T07:39:00.25+01:00`.
inline std::optional<double> parse_date(std::string text) {
    if (text.size() > 10 && text[10] == 'T') text[10] = ' ';
    std::tm parts{};
    char const* const rest = strptime(text.c_str(), "%Y-%m-%d %H:%M:%S", &parts);
    if (rest == nullptr) return std::nullopt;
    std::string const fraction{rest, std::strspn(rest, ".0123456789")};
    std::tm zone{};
    bool const has_zone = strptime(rest + fraction.size(), "%z", &zone) != nullptr;
    return static_cast<double>(timegm(&parts) - (has_zone ? zone.tm_gmtoff : 0)) +
           parse_plain<double>(fraction).value_or(0);
}

/// `digest` tells apart the runs of one second. `undated` stands for a date that is not known.
inline std::string run_name(std::optional<double> date, std::string const& undated,
                            std::string const& digest) {
    return (date ? date_text(*date, "%Y%m%dT%H%M%SZ") : undated) + '-' + digest.substr(0, 8);
}

} // namespace runsheet::detail::analyzer
