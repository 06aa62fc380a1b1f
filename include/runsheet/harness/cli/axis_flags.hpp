#pragma once
// What `--axis` does to a suite.
#include <runsheet/format/lists.hpp>
#include <runsheet/harness/options.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/suite/definition.hpp>
#include <runsheet/suite/ranges.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace runsheet::detail {

inline std::string first_values(axis const& of) {
    std::vector<std::string> texts;
    texts.reserve(of.values.size());
    for (auto const& value : of.values) texts.push_back(value.text);
    return first_few(texts, 12);
}

/// Empty unless the axis can take that value. `{1024, 65536}` is a list of int, yet the body may
/// read it as something wider.
inline std::optional<axis_value> parse_for(axis const& target, std::string const& text) {
    if (target.rules == nullptr) return std::nullopt;
    value_rules const& own = *target.rules;
    auto const value =
        parse_value(own.tick.num != 0 ? rules_for<std::chrono::nanoseconds>
                    : own.form == value_form::whole && own.least < 0 ? rules_for<long long>
                                                                     : own,
                    text);
    return value ? std::optional{to_axis_value(*value)} : std::nullopt;
}

inline axis_value value_for(axis const& target, std::string const& text) {
    auto const known = std::ranges::find(target.values, text, &axis_value::text);
    if (known != target.values.end()) return *known;
    if (auto value = parse_for(target, text)) return *std::move(value);
    fail<std::invalid_argument>({json_of(text), " is not ",
                                 target.rules != nullptr
                                     ? expected_by(*target.rules)
                                     : concat({"one of ", first_values(target)})});
}

/// The values that `8..4096x8`, `0..100+10` or `1..4` stands for. Any other text is one value, as
/// is any text at all for an axis that is not of numbers or durations.
inline std::vector<axis_value> values_for(axis const& target, std::string const& text) {
    auto const dots = text.find("..");
    if (dots == std::string::npos || target.values.empty() || !target.values[0].number())
        return {value_for(target, text)};
    bool const is_time = target.rules->tick.num != 0;
    auto const number = [&](std::string const& part) -> long double {
        double const value = value_for(target, part).number().value_or(0);
        return is_time ? std::round(value * 1e9) : tidied(value);
    };
    auto const mark = std::min(text.find_first_of("x+", dots), text.size());
    auto const first = number(text.substr(0, dots));
    auto const last = number(text.substr(dots + 2, mark - dots - 2));
    if (mark == text.size() && is_time)
        throw std::invalid_argument{
            "a range of times needs a step, as in 1ms..8msx2 or 1ms..8ms+1ms"};
    std::string const step = mark == text.size() ? "1" : text.substr(mark + 1);
    auto const counts = text[mark] == 'x'
                            ? geometric_values(first, last, parse_plain<double>(step).value_or(0))
                            : dense_values(first, last, number(step));
    std::vector<axis_value> values;
    for (long double const count : counts) {
        // Through its text, so that a value is spelt as it would be in a list.
        auto value = parse_for(target, is_time ? concat({json_of(std::llround(count)), "ns"})
                                               : json_of(static_cast<double>(count)));
        if (!value) value = value_for(target, json_of(std::llround(count)));
        if (values.empty() || values.back().text != value->text) values.push_back(*value);
    }
    return values;
}

inline std::vector<axis_value> given_values(axis const& target, options const& flags) try {
    std::vector<axis_value> values;
    for (auto const& text : flags.axes.at(target.name)) {
        for (auto& value : values_for(target, text)) values.push_back(std::move(value));
    }
    return values;
} catch (std::invalid_argument const& error) {
    fail<std::invalid_argument>({"--axis ", target.name, ": ", error.what()});
}

/// Keeps the combinations that have one of the values given for `chosen`. If one has none, it keeps
/// them all and says why, since that matters only if the benchmark is to run.
inline std::string narrow(std::span<axis> listed, axis const& chosen, options const& flags) {
    auto const wanted = given_values(chosen, flags);
    for (auto const& value : wanted) {
        if (std::ranges::count(chosen.values, value.text, &axis_value::text) != 0) continue;
        return concat({"--axis ", chosen.name, ": no combination has ", value.text,
                       "; for new ones, give --axis for each axis of the list"});
    }
    for (auto row = chosen.values.size(); row-- > 0;) {
        if (std::ranges::count(wanted, chosen.values[row].text, &axis_value::text) != 0) continue;
        for (auto& narrowed : listed)
            narrowed.values.erase(narrowed.values.begin() + static_cast<std::ptrdiff_t>(row));
    }
    return {};
}

/// `listed` is one axis, or those of a list of combinations. Where all of those are given, their
/// product replaces the list.
inline void override_listed(std::span<axis> listed, std::string& mistake, options const& flags) {
    auto const is_given = [&](axis const& one) { return flags.axes.contains(one.name); };
    bool const replaces = std::ranges::all_of(listed, is_given);
    for (auto& one : listed) {
        if (replaces) {
            one.values = given_values(one, flags);
            one.follows_previous = false;
        } else if (is_given(one)) {
            if (auto why = narrow(listed, one, flags); !why.empty()) mistake = std::move(why);
        }
    }
}

/// Applies `--axis` to every benchmark that has an axis of that name.
inline void override_axes(suite_definition& suite, options const& flags) {
    std::set<std::string> known;
    for (auto& benchmark : suite.benchmarks) {
        for (auto const& one : benchmark.axes) known.insert(one.name);
        for (auto first = benchmark.axes.begin(); first != benchmark.axes.end();) {
            auto const end = std::find_if(first + 1, benchmark.axes.end(),
                                          [](axis const& one) { return !one.follows_previous; });
            override_listed({std::exchange(first, end), end}, benchmark.mistake, flags);
        }
    }
    for (auto const& [name, values] : flags.axes) {
        if (known.contains(name)) continue;
        fail<std::invalid_argument>({"--axis ", name,
                                     ": no benchmark has that axis; the suite has ",
                                     first_few(known, 12)});
    }
}

} // namespace runsheet::detail
