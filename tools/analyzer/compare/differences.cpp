#include "compare/differences.hpp"

#include "verdict/level.hpp"

#include <runsheet/format/lists.hpp>

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

trait traits_on_either_side(metric const& key, result const& other) {
    metric const* const same = other.find(key.key);
    return same != nullptr ? key.traits | same->traits : key.traits;
}

void add_disturbances(std::set<std::string>& warnings, result const& of, result const& other,
                      std::string const& side) {
    for (auto const& key : of.metrics) {
        if (has(traits_on_either_side(key, other), trait::marks_disturbed) && key.summary().max > 0)
            warnings.insert("warning: " + total_behind(of, key).key + " was set during some " +
                            side + " samples");
    }
}

void add_variables(std::set<std::string>& warnings, result const& before, result const& after) {
    if (!before.environment || !after.environment) return;
    auto const shown = [](cell const& value) {
        return is_null(value) ? "not set" : json_of(value);
    };
    for (auto const* const side : {&*before.environment, &*after.environment}) {
        for (auto const& variable : *side) {
            cell const one = value_in(*before.environment, variable.name);
            cell const other = value_in(*after.environment, variable.name);
            if (one != other)
                warnings.insert("warning: " + variable.name + " differs: " + shown(one) +
                                " against " + shown(other));
        }
    }
}

/// A cache shows in the counts whose first call it decides, such as its hits and misses.
void add_caches(std::set<std::string>& warnings, result const& before, result const& after) {
    std::vector<std::string> changes;
    for (auto const& newer : after.metrics) {
        if (!has(newer.traits, trait::first_call_varies) || newer.type != value_class::integer)
            continue;
        metric const* const older = before.find(newer.key);
        auto const one = older != nullptr ? number_of(older->first) : std::nullopt;
        auto const other = number_of(newer.first);
        if (one && other && (one == 0) != (other == 0))
            changes.push_back(newer.key +
                              (one == 0 ? " is 0 only in the old" : " is 0 only in the new"));
    }
    if (!changes.empty())
        warnings.insert(
            "warning: the first calls found a cache in different states, such as cold and warm: " +
            first_few(changes, 2));
}

/// A pass that only one side has was asked for there, and changes nothing in the others.
void add_lone_conditions(std::set<std::string>& warnings, result const& of, result const& other,
                         std::string const& side) {
    if (of.how != other.how) return;
    for (auto const& key : of.metrics) {
        if (has(key.traits, trait::describes_conditions) && other.find(key.key) == nullptr &&
            std::ranges::count(other.metrics, key.pass, &metric::pass) != 0)
            warnings.insert("warning: only the " + side + " side has " + total_behind(of, key).key +
                            ", so the two may have run under different conditions");
    }
}

void add_conditions(std::set<std::string>& warnings, result const& before, result const& after) {
    for (auto const& key : after.metrics) {
        metric const* const older = before.find(key.key);
        if (older == nullptr || !has(key.traits | older->traits, trait::describes_conditions))
            continue;
        std::string const warning = "warning: " + total_behind(after, key).key;
        if (key.type == value_class::text) {
            cell const one = older->sample(0), other = key.sample(0);
            if (!is_null(one) && !is_null(other) && one != other)
                warnings.insert(warning + " differs: " + json_of(one) + " against " +
                                json_of(other));
            continue;
        }
        auto const one = level_of(before, key.key).value();
        auto const other = level_of(after, key.key).value();
        if (one && other && std::abs(*other - *one) > 0.02 * std::abs(*one))
            warnings.insert(warning + " was over 2% " + (other > one ? "higher" : "lower") +
                            " in the new samples");
    }
}

} // namespace

std::set<std::string> differences_of(std::vector<result_pair> const& pairs) {
    std::set<std::string> warnings;
    for (auto const& pair : pairs) {
        result const* const before = pair.before;
        result const* const after = pair.after;
        if (before == nullptr || after == nullptr) continue;
        for_each_condition([&](condition_description const& part) {
            auto const one = cell_text(value_in(before->context, part.name));
            auto const other = cell_text(value_in(after->context, part.name));
            if (one == other || one.empty() || other.empty()) return;
            warnings.insert("warning: the " + std::string{part.plural} + " differ: " + one +
                            " against " + other);
        });
        add_variables(warnings, *before, *after);
        add_caches(warnings, *before, *after);
        add_conditions(warnings, *before, *after);
        add_lone_conditions(warnings, *before, *after, "old");
        add_lone_conditions(warnings, *after, *before, "new");
        add_disturbances(warnings, *before, *after, "old");
        add_disturbances(warnings, *after, *before, "new");
        if (value_in(before->labels, "command_hash") != value_in(after->labels, "command_hash"))
            warnings.insert("warning: the two sides of " + pair.id() +
                            " had different command lines");
        if (lacked_cuda(*before) && lacked_cuda(*after))
            warnings.insert("warning: CUDA could not start on either side, so any GPU work failed");
        if (before->from != after->from)
            warnings.insert("warning: different tools measured the two sides");
        if (before->after_cupti || after->after_cupti) {
            warnings.insert(
                std::string{"warning: "} +
                (!before->after_cupti ? "new"
                 : after->after_cupti ? "old and new"
                                      : "old") +
                " wall times were taken after CUPTI had attached, which slows launches");
        }
    }
    return warnings;
}

} // namespace runsheet::detail::analyzer
