#pragma once
// The parameters that a benchmark is swept over, and one experiment's place among them.
#include <runsheet/format/lists.hpp>
#include <runsheet/schema/type_name.hpp>
#include <runsheet/suite/axis_value.hpp>

#include <chrono>
#include <concepts>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace runsheet::detail {

/// A parameter that a benchmark is swept over.
struct axis {
    std::string name;
    std::vector<axis_value> values{};
    /// Makes a value from `--axis`. Null for an axis of types, which can only be narrowed.
    std::optional<axis_value> (*parse)(std::string const&) = nullptr;
    std::string expects{};
    /// Its n-th value goes only with the n-th of the axis before it, and not with each of them.
    bool follows_previous = false;
};

/// An axis for values of `T`, with none yet.
template <class T>
[[gnu::cold]] axis axis_of(std::string_view name) {
    // `{1024, 65536}` is a list of int, yet the body may read it as something wider.
    using wide = std::conditional_t<std::signed_integral<T>, long long,
                                    std::conditional_t<duration<T>, std::chrono::nanoseconds, T>>;
    using parsed = std::conditional_t<std::convertible_to<T, std::string_view>, std::string, wide>;
    axis dimension{std::string{name}, {}, nullptr, describe_axis_type<T>()};
    dimension.parse = [](std::string const& text) {
        auto const value = from_axis_text<parsed>(text);
        return value ? std::optional{to_axis_value(*value)} : std::nullopt;
    };
    return dimension;
}

// This and `read_axis` are linked from `runsheet-main`. Callers constrain them, since compilers
// disagree on how a constraint is spelt in a symbol.
template <class T, class Range>
[[gnu::cold]] void add_axis(std::vector<axis>& to, std::string_view name, Range const& values) {
    axis& dimension = to.emplace_back(axis_of<T>(name));
    if constexpr (requires { values.size(); }) dimension.values.reserve(values.size());
    for (auto const& value : values) dimension.values.push_back(to_axis_value<T>(value));
}

/// A value of any type that an axis can have, as a list of combinations holds it.
struct listed_value {
    template <axis_type T>
    listed_value(T const& given) : value{to_axis_value(given)}, make_axis{&axis_of<T>} {}

    axis_value value;
    axis (*make_axis)(std::string_view name);
};

/// One axis at one of its values.
struct coordinate {
    std::string axis;
    axis_value value;
};

template <class T>
[[gnu::cold]] T read_axis(std::vector<coordinate> const& at, std::string_view name) {
    std::vector<std::string_view> known;
    for (auto const& place : at) {
        known.emplace_back(place.axis);
        if (place.axis != name) continue;
        if (auto value = from_axis_text<T>(place.value.text)) return *std::move(value);
        throw std::invalid_argument{"cannot read axis " + place.axis + '=' + place.value.text +
                                    " as " + std::string{type_name<T>()}};
    }
    throw std::invalid_argument{"the benchmark has no axis " + std::string{name} + "; it has " +
                                first_few(known, 12)};
}

} // namespace runsheet::detail
