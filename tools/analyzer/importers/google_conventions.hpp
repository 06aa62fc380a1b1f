#pragma once
// What a figure of Google Benchmark's means, which depends on its version and on the case's name.
#include "importers/google_name.hpp"
#include "importers/guessed_keys.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace runsheet::detail::analyzer {

/// Two figures can be compared only if this is the same for both. A file of before 1.8.4 has no
/// `version`.
inline std::string google_convention(std::string_view key, google_name const& name,
                                     std::string_view version) {
    bool const is_wall = key == wall_key || key == "total_time_s";
    bool const is_cpu = key == "per_iter_cpu_time_s" || key == "total_cpu_time_s";
    std::string text;
    if (is_cpu) {
        text = name.counts_process_time ? "the process's time" : "the thread's time";
    } else if (is_named_as_rate(key)) {
        text = name.rates_use_wall_time ? "a rate by wall time" : "a rate by CPU time";
    }
    if (name.threads <= 1 || (is_cpu && !name.counts_process_time)) return text;
    if (!text.empty()) text += ", ";

    std::array<int, 3> release{};
    std::string_view rest = version.substr(version.starts_with('v') ? 1 : 0);
    for (int& number : release) {
        auto const digits = rest.substr(0, rest.find_first_not_of("0123456789"));
        number = parse_plain<int>(digits).value_or(0);
        rest.remove_prefix(std::min(digits.size() + 1, rest.size()));
    }
    if (!version.empty() && release.front() == 0)
        return text + "counted over its threads as the unknown version " + std::string{version} +
               " does";
    bool const divides = release < std::array{1, 9, 0};
    if (is_wall || is_cpu) {
        return text + (divides ? "divided by the threads, as Google Benchmark did before 1.9"
                               : "not divided by the threads");
    }
    bool const is_of_all = release >= std::array{1, 9, 5} ||
                           (divides && (name.rates_use_wall_time || name.counts_process_time));
    return text + (is_of_all ? "from a version whose rates are of all threads together"
                             : "from a version whose rates are of one thread");
}

} // namespace runsheet::detail::analyzer
