#pragma once
// Which old result goes with which new one, and what stops two from being compared.
#include <runsheet/report/finding.hpp>
#include <runsheet/report/selection.hpp>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::report {

/// At least one is there.
struct result_pair {
    result const* before = nullptr;
    result const* after = nullptr;

    [[nodiscard]] std::string const& id() const { return (after != nullptr ? after : before)->id; }
};

/// By id. What is left then pairs across the GPUs that ids name, where there is one way to.
inline std::vector<result_pair> pair_up(result_list const& before, result_list const& after) {
    std::map<std::string, result const*> unpaired;
    for (auto const* const each : before) unpaired[each->id] = each;
    std::vector<result_pair> pairs;
    for (auto const* const each : after) {
        auto const found = unpaired.extract(each->id);
        pairs.push_back({found ? found.mapped() : nullptr, each});
    }
    auto const without_device = [](result const* of) {
        return of->id.substr(0, of->id.size() - of->device_id.size());
    };
    std::map<std::string, std::pair<result_list, std::vector<result_pair*>>> left;
    for (auto const& [id, each] : unpaired) left[without_device(each)].first.push_back(each);
    for (auto& each : pairs) {
        if (each.before == nullptr) left[without_device(each.after)].second.push_back(&each);
    }
    for (auto const& [id, sides] : left) {
        if (sides.first.size() != 1 || sides.second.size() != 1) continue;
        sides.second.front()->before = sides.first.front();
        unpaired.erase(sides.first.front()->id);
    }
    for (auto const* const each : before) {
        if (unpaired.contains(each->id)) pairs.push_back({each, nullptr});
    }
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
    if (after.how == status::skipped)
        return found(ran_before ? verdict::missing : verdict::skipped, cause_of(after));
    if (!ran_before) return found(failed_before ? verdict::fixed : verdict::added);

    auto const old_gpu = cell_text(value_in(pair.before->context, "gpu"));
    auto const new_gpu = cell_text(value_in(after.context, "gpu"));
    if (old_gpu == new_gpu || old_gpu.empty() || new_gpu.empty() || options.across_gpus)
        return std::nullopt;
    return found(verdict::not_comparable, "the GPUs differ; --across-gpus compares them anyway");
}

/// Warnings about what, besides the code, may have moved the numbers.
inline std::set<std::string> differences_of(std::vector<result_pair> const& pairs) {
    std::set<std::string> warnings;
    for (auto const& [before, after] : pairs) {
        if (before == nullptr || after == nullptr) continue;
        for (auto const& [name, what] : {std::pair{"host", "machines"},
                                         {"cpu", "machines' CPUs"},
                                         {"cpus", "machines' CPU counts"},
                                         {"gpu", "machines' GPUs"},
                                         {"os", "machines' systems"},
                                         {"build_type", "build types"},
                                         {"compiler", "compilers"},
                                         {"isolated", "settings of isolation"}}) {
            auto const one = cell_text(value_in(before->context, name));
            auto const other = cell_text(value_in(after->context, name));
            if (one == other || one.empty() || other.empty()) continue;
            warnings.insert("warning: the " + std::string{what} + " differ: " + one + " against " +
                            other);
        }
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

} // namespace runsheet::detail::report
