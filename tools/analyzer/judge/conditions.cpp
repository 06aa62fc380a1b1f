#include "judge/conditions.hpp"

#include <runsheet/format/lists.hpp>
#include <runsheet/terminal/scaled.hpp>

#include <algorithm>
#include <cmath>

namespace runsheet::detail::analyzer {
namespace {

/// A clock that nothing has locked wanders by less.
constexpr double same_within = 0.02;

/// Null if it is null in every sample.
cell value_of(result const& measured, metric const& key) {
    if (key.is_numeric() && key.type != value_class::boolean)
        return real_cell(figure_of(measured, key));
    std::set<std::string> texts;
    for (std::size_t i = 0; i < key.numbers.size(); ++i) {
        if (cell const sample = key.sample(i); !is_null(sample)) texts.insert(json_of(sample));
    }
    return text_cell(joined(texts));
}

bool has_acted(result const& measured, metric const& key) {
    return key.type == value_class::boolean ? summary_of(key).max > 0
                                            : !is_null(value_of(measured, key));
}

bool differ(cell const& one, cell const& other) {
    auto const before = number_of(one), after = number_of(other);
    if (before && after) return std::abs(*after - *before) > same_within * std::abs(*before);
    return !is_null(one) && !is_null(other) && one != other;
}

} // namespace

conditions conditions_of(result const& measured) {
    conditions found;
    for (auto const& key : measured.metrics) {
        if (has(key.traits, trait::describes_conditions))
            found.values.push_back({key.key, value_of(measured, key), key.unit});
        if (has(key.traits, trait::marks_disturbed) && summary_of(key).max > 0)
            found.disturbances.insert(total_behind(measured, key).key);
        if (has(key.traits, trait::changes_conditions) && has_acted(measured, key))
            found.interventions.insert(total_behind(measured, key).key);
    }
    return found;
}

std::string change_in_work(work_amounts const& before, work_amounts const& after) {
    for (auto const& [unit, older] : before) {
        auto const newer = std::ranges::find(after, unit, &work_amounts::value_type::first);
        if (newer == after.end()) continue;
        bool is_alike = false;
        for (double const one : older) {
            for (double const other : newer->second)
                is_alike = is_alike || !differ(std::max(one, other), std::min(one, other));
        }
        if (!is_alike)
            return concat({"an iteration works on ", scaled(older.front(), ""), " ", unit,
                           " on the old side, and on ", scaled(newer->second.front(), ""),
                           " on the new"});
    }
    return {};
}

bool differ_in(std::string_view name, entries const& before, entries const& after) {
    auto const one = cell_text(value_in(before, name)), other = cell_text(value_in(after, name));
    return one != other && !one.empty() && !other.empty();
}

std::vector<std::string> changes_in_context(entries const& before, entries const& after) {
    std::vector<std::string> changes;
    for_each_condition([&](condition_description const& part) {
        if (!differ_in(part.name, before, after)) return;
        changes.push_back(
            concat({"the ", part.plural, " differ: ", cell_text(value_in(before, part.name)),
                    " against ", cell_text(value_in(after, part.name))}));
    });
    return changes;
}

by_name<std::string> changes_between(conditions const& before, conditions const& after) {
    by_name<std::string> changes;
    for (auto const& newer : after.values) {
        auto const shown = [&](cell const& value) {
            auto const number = number_of(value);
            return number ? scaled(*number, newer.unit) : cell_text(value);
        };
        if (cell const older = value_in(before.values, newer.name); differ(older, newer.value))
            changes.emplace_back(newer.name, shown(older) + " against " + shown(newer.value));
    }
    std::ranges::sort(changes);
    return changes;
}

} // namespace runsheet::detail::analyzer
