#pragma once
// What, besides the code, may have moved the numbers between two results.
#include <runsheet/report/pairing.hpp>

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::report {

inline bool was_throttled(result const& of) {
    return std::ranges::any_of(of.metrics, [](metric const& each) {
        return each.key.ends_with("gpu_throttled") && each.summary().max > 0;
    });
}

inline std::set<std::string> differences_of(std::vector<result_pair> const& pairs) {
    std::set<std::string> warnings;
    for (auto const& pair : pairs) {
        result const* const before = pair.before;
        result const* const after = pair.after;
        if (before == nullptr || after == nullptr) continue;
        for (auto const& [name, what] : {std::pair{"host", "machines"},
                                         {"cpu", "machines' CPUs"},
                                         {"cpus", "machines' CPU counts"},
                                         {"gpu", "machines' GPUs"},
                                         {"gpu_driver", "GPU drivers"},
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
        if ((before->find("l2_flushed_bytes") == nullptr) !=
                (after->find("l2_flushed_bytes") == nullptr) &&
            before->how == after->how)
            warnings.insert("warning: only one side ran with --cold-l2");
        for (auto const& [which, each] : {std::pair{"old", before}, {"new", after}}) {
            if (was_throttled(*each))
                warnings.insert(std::string{"warning: a GPU was throttled during some "} + which +
                                " samples");
        }
        if (value_in(before->labels, "command_hash") != value_in(after->labels, "command_hash"))
            warnings.insert("warning: the two sides of " + pair.id() +
                            " had different command lines");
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
