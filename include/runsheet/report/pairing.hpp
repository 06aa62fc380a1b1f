#pragma once
// Which old result goes with which new one, and what stops two from being compared.
#include <runsheet/report/finding.hpp>
#include <runsheet/report/selection.hpp>

#include <algorithm>
#include <concepts>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::report {

/// At least one is there.
struct result_pair {
    result const* before = nullptr;
    result const* after = nullptr;
    std::string qualifier{}; ///< Tells it from other pairs with its id.
    bool has_rivals = false; ///< Both sides have more of its id, and nothing tells which is which.

    [[nodiscard]] result const& newest() const { return *(after != nullptr ? after : before); }
    [[nodiscard]] std::string id() const { return newest().id + qualifier; }
};

/// Of the pairs that lack a side, those that `name_of` gives one name.
template <std::invocable<result const&> Namer>
auto loose_ends(std::vector<result_pair>& pairs, Namer name_of) {
    std::map<std::string, std::pair<std::vector<result_pair*>, std::vector<result_pair*>>> ends;
    for (auto& each : pairs) {
        if (each.after == nullptr) ends[name_of(*each.before)].first.push_back(&each);
        if (each.before == nullptr) ends[name_of(*each.after)].second.push_back(&each);
    }
    return ends;
}

inline void qualify_shared_ids(std::vector<result_pair>& pairs) {
    std::map<std::string, std::vector<result_pair*>> by_id;
    for (auto& each : pairs) by_id[each.id()].push_back(&each);
    for (auto const& [id, sharing] : by_id) {
        for (char const* const name : {"suite", "gpu", "host"}) {
            auto const text = [&](result_pair const* of) {
                return cell_text(property_of(of->newest(), name).value_or(cell{}));
            };
            if (std::ranges::count(sharing, text(sharing.front()), text) == std::ssize(sharing))
                continue;
            for (auto* const each : sharing) each->qualifier += " [" + text(each) + ']';
        }
    }
}

/// By id, with as much else in common as leaves one way to; at last across the GPUs that ids name.
inline std::vector<result_pair> pair_up(result_list const& before, result_list const& after) {
    std::vector<result_pair> pairs;
    for (auto const* const each : after) pairs.push_back({nullptr, each});
    for (auto const* const each : before) pairs.push_back({each, nullptr});
    auto const name_by = [](std::vector<char const*> const& names) {
        return [&names](result const& of) {
            std::string name = of.id.substr(0, of.id.size() - of.device_id.size());
            for (char const* const each : names)
                name += cell_json(property_of(of, each).value_or(cell{}));
            return name;
        };
    };
    for (std::vector<char const*> const& names : {std::vector{"id", "suite", "gpu", "host"},
                                                  {"id", "suite", "gpu"},
                                                  std::vector{"id", "gpu"},
                                                  std::vector{"id", "suite"},
                                                  {"id"},
                                                  {}}) {
        for (auto const& [name, ends] : loose_ends(pairs, name_by(names))) {
            if (ends.first.size() == 1 && ends.second.size() == 1)
                ends.second.front()->before = std::exchange(ends.first.front()->before, nullptr);
        }
        std::erase_if(pairs, [](auto const& each) {
            return each.before == nullptr && each.after == nullptr;
        });
    }
    for (auto const& [id, ends] : loose_ends(pairs, [](result const& of) { return of.id; })) {
        for (auto* const each : ends.first) each->has_rivals = !ends.second.empty();
        for (auto* const each : ends.second) each->has_rivals = !ends.first.empty();
    }
    std::erase_if(pairs, [](auto const& each) { return each.has_rivals && each.after == nullptr; });
    qualify_shared_ids(pairs);
    return pairs;
}

/// Empty if both have numbers to compare.
inline std::optional<finding> obstacle(result_pair const& pair, gate_options const& options) {
    auto const found = [&](verdict outcome, std::string note = {}) {
        return finding{pair.id(), outcome, std::move(note)};
    };
    if (pair.after == nullptr) return found(verdict::missing);
    result const& after = *pair.after;
    bool const failed_before = pair.before != nullptr && is_failure(pair.before->how);
    bool const ran_before = pair.before != nullptr && pair.before->how == status::ok;
    if (after.ambiguous || (pair.before != nullptr && pair.before->ambiguous))
        return found(verdict::not_comparable, "several benchmarks have this name");
    if (is_failure(after.how))
        return found(failed_before ? verdict::still_failing : verdict::newly_failing,
                     cause_of(after));
    if (pair.has_rivals) return found(verdict::not_comparable, "several results have this id");
    if (after.how == status::skipped)
        return found(ran_before ? verdict::missing : verdict::skipped, cause_of(after));
    if (!ran_before) return found(failed_before ? verdict::fixed : verdict::added);

    auto const old_gpu = cell_text(value_in(pair.before->context, "gpu"));
    auto const new_gpu = cell_text(value_in(after.context, "gpu"));
    if (old_gpu == new_gpu || old_gpu.empty() || new_gpu.empty() || options.across_gpus)
        return std::nullopt;
    return found(verdict::not_comparable, "the GPUs differ; --across-gpus compares them anyway");
}

} // namespace runsheet::detail::report
