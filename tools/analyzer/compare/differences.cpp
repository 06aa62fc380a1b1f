#include "compare/differences.hpp"

#include "verdict/level.hpp"

#include <runsheet/format/lists.hpp>

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

bool was_throttled(result const& of) {
    return std::ranges::any_of(of.metrics, [](metric const& key) {
        return (key.key == "gpu_throttled" || key.key == "traced_gpu_throttled") &&
               key.summary().max > 0;
    });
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

/// The clocks that the samples ran at, which a lock or a power limit moves.
void add_gpu_clocks(std::set<std::string>& warnings, result const& before, result const& after) {
    for (char const* const name : {"gpu_sm_clock_mhz", "traced_gpu_sm_clock_mhz"}) {
        auto const one = level_of(before, name).value();
        auto const other = level_of(after, name).value();
        if (one > 0 && other > 0 && std::abs(std::log(*one / *other)) > 0.02)
            warnings.insert(std::string{"warning: the GPU's clock was over 2% "} +
                            (other > one ? "higher" : "lower") + " during some new samples; see " +
                            name);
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
        add_gpu_clocks(warnings, *before, *after);
        if ((before->find("l2_flushed_bytes") == nullptr) !=
                (after->find("l2_flushed_bytes") == nullptr) &&
            before->how == after->how)
            warnings.insert("warning: only one side ran with --cold-l2");
        for (auto const& [which, measured] : {std::pair{"old", before}, {"new", after}}) {
            if (was_throttled(*measured))
                warnings.insert(std::string{"warning: a GPU was throttled during some "} + which +
                                " samples");
        }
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
