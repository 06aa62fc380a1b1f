#include "judge/differences.hpp"

#include "judge/conditions.hpp"

#include <runsheet/format/lists.hpp>

#include <algorithm>
#include <string_view>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

void add_variables(remarks& said, result const& before, result const& after) {
    if (!before.environment || !after.environment) return;
    auto const shown = [](cell const& value) {
        return is_null(value) ? "not set" : json_of(value);
    };
    for (auto const* const side : {&*before.environment, &*after.environment}) {
        for (auto const& variable : *side) {
            cell const one = value_in(*before.environment, variable.name);
            cell const other = value_in(*after.environment, variable.name);
            if (one != other)
                said.warn(variable.name + " differs: " + shown(one) + " against " + shown(other));
        }
    }
}

/// A cache that no key describes shows in the counts whose first call it decides, such as its hits.
void add_caches(remarks& said, result const& before, result const& after) {
    auto const describes = [](metric const& key) {
        return has(key.traits, trait::describes_cache);
    };
    if (auto const state = std::ranges::find_if(after.metrics, describes);
        state != after.metrics.end() && before.find(state->key) != nullptr) {
        std::string const one = cell_text(before.find(state->key)->first),
                          other = cell_text(state->first);
        if (!one.empty() && !other.empty() && one != other)
            said.warn("the first calls found a cache in different states: " + one + " against " +
                          other,
                      state->key);
        return;
    }
    std::vector<std::string> changes;
    for (auto const& newer : after.metrics) {
        if (!has(newer.traits, trait::first_call_varies) || newer.type != value_class::integer)
            continue;
        metric const* const older = before.find(newer.key);
        if (older == nullptr) continue;
        auto const one = number_of(older->first);
        auto const other = number_of(newer.first);
        if (one && other && (*one == 0) != (*other == 0))
            changes.push_back(newer.key +
                              (*one == 0 ? " is 0 only in the old" : " is 0 only in the new"));
    }
    if (!changes.empty())
        said.warn("the first calls found a cache in different states, such as cold and warm: " +
                  first_few(changes, 2));
}

/// `other` is null if the two sides cannot be compared in what their probes did.
void add_one_side(remarks& said, conditions const& own, conditions const* other,
                  std::string const& side) {
    for (auto const& key : own.disturbances)
        said.warn(key + " was set during some " + side + " samples, which are left out");
    for (auto const& key : own.interventions) {
        if (other != nullptr && !other->interventions.contains(key))
            said.warn("only the " + side + " side has " + key +
                      ", so the two ran under different conditions");
    }
}

/// A condition gets one warning, with the values of the first experiment that differs in it.
void add_conditions(remarks& said, result_pair const& pair) {
    conditions const before = conditions_of(*pair.before);
    conditions const after = conditions_of(*pair.after);
    for (auto const& [key, change] : changes_between(before, after))
        said.warn(concat({key, " differs, as in ", pair.id(), ": ", change}), key);
    // A result that failed may have stopped before its first sample.
    bool const ended_alike = pair.before->how == pair.after->how;
    add_one_side(said, before, ended_alike ? &after : nullptr, "old");
    add_one_side(said, after, ended_alike ? &before : nullptr, "new");
}

} // namespace

void add_differences(remarks& said, result_pair const& pair) {
    result const* const before = pair.before;
    result const* const after = pair.after;
    if (before == nullptr || after == nullptr) return;
    for (auto const& change : changes_in_context(before->context, after->context))
        said.warn(change);
    add_variables(said, *before, *after);
    add_caches(said, *before, *after);
    add_conditions(said, pair);
    if (value_in(before->labels, "command_hash") != value_in(after->labels, "command_hash"))
        said.warn("the two sides of " + pair.id() + " had different command lines");
    if (lacked_cuda(*before) && lacked_cuda(*after))
        said.warn("CUDA could not start on either side, so any GPU work failed");
    if (before->from != after->from) said.warn("different tools measured the two sides");
    if (before->after_cupti() || after->after_cupti()) {
        said.warn(std::string{!before->after_cupti() ? "new"
                              : after->after_cupti() ? "old and new"
                                                     : "old"} +
                  " wall times were taken after CUPTI had attached, which slows launches");
    }
}

} // namespace runsheet::detail::analyzer
