#pragma once
// Whether a benchmark's settings suit its axes.
#include <runsheet/harness/cli/axis_flags.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/suite/definition.hpp>

#include <algorithm>
#include <stdexcept>
#include <string>

namespace runsheet::detail {

inline axis const& axis_named(benchmark_definition const& in, std::string const& name) {
    auto const found = std::ranges::find(in.axes, name, &axis::name);
    if (found == in.axes.end()) fail<std::invalid_argument>({"it has no axis ", name});
    return *found;
}

/// Call it before the flags change any axis, since those may leave out a baseline on purpose.
inline void check_settings(benchmark_definition const& of) try {
    if (!of.mistake.empty()) throw std::invalid_argument{of.mistake};
    if (auto const& baseline = of.baseline) {
        axis const& variants = axis_named(of, baseline->axis);
        if (std::ranges::count(variants.values, baseline->value.text, &axis_value::text) == 0) {
            fail<std::invalid_argument>({"its baseline, ", baseline->value.text, ", is not one of ",
                                         first_values(variants)});
        }
    }
    auto const is_positive = [](axis_value const& value) { return value.number() > 0; };
    if (of.fit_axis && !std::ranges::all_of(axis_named(of, *of.fit_axis).values, is_positive))
        throw std::invalid_argument{"a fit needs numbers above 0 on the axis " + *of.fit_axis};
    auto const& own = of.settings;
    if (own.iterations == 0U || own.time_budget.value_or(1) <= 0 || own.timeout.value_or(1) <= 0)
        throw std::invalid_argument{"its iterations, time budget and timeout must be above 0"};
} catch (std::invalid_argument const& error) {
    fail<std::invalid_argument>({"cannot run the benchmark ", of.name, ": ", error.what()});
}

} // namespace runsheet::detail
