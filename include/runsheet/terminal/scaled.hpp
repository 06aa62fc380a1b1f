#pragma once
// Numbers for people: three digits, in a unit that suits their size.
#include <runsheet/schema/concat.hpp>
#include <runsheet/schema/if_used.hpp>

#include <array>
#include <charconv>
#include <cmath>
#include <span>
#include <string>
#include <string_view>

namespace runsheet::detail {

inline std::string with_decimals(double value, int decimals) {
    std::array<char, 400> text{};
    auto const written = std::to_chars(text.data(), text.data() + text.size(), value,
                                       std::chars_format::fixed, decimals);
    return {text.data(), written.ptr};
}

inline std::string three_digits(double value) {
    double const size = std::abs(value);
    if (size != 0 && (size < 0.09995 || size >= 1e6)) {
        std::array<char, 32> text{};
        auto const written = std::to_chars(text.data(), text.data() + text.size(), value,
                                           std::chars_format::general, 3);
        return {text.data(), written.ptr};
    }
    return with_decimals(value, size == 0 || size >= 99.95 ? 0
                                : size >= 9.995            ? 1
                                : size >= 0.9995           ? 2
                                                           : 3);
}

/// Such as `24.1 µs`, `64.0 KiB` or `1.20M`. Whole numbers under a million stay exact.
template <class = if_used>
inline std::string scaled(double value, std::string_view unit) {
    auto const in_steps = [](double number, double step, std::span<char const* const> names) {
        for (; names.size() > 1 && std::abs(number) >= step - 0.5; names = names.subspan(1)) {
            number /= step;
        }
        return three_digits(number) + names.front();
    };
    bool const whole = value == std::floor(value);
    if (unit == "s") return in_steps(value * 1e9, 1000, std::array{" ns", " µs", " ms", " s"});
    if (unit.starts_with("bytes") && (unit.size() == 5 || unit[5] == '/')) {
        std::string const rate{unit.substr(5)};
        if (whole && std::abs(value) < 1024) return concat({with_decimals(value, 0), " B", rate});
        return in_steps(value, 1024, std::array{" B", " KiB", " MiB", " GiB", " TiB"}) + rate;
    }
    std::string const number = whole && std::abs(value) < 1e6
                                   ? with_decimals(value, 0)
                                   : in_steps(value, 1000, std::array{"", "k", "M", "G", "T"});
    return number + (unit.empty() || unit.starts_with('/') ? "" : " ") + std::string{unit};
}

} // namespace runsheet::detail
