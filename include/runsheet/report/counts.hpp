#pragma once
// Counts that never vary, which are compared exactly.
#include <runsheet/metrics/cpu_counters.hpp>
#include <runsheet/metrics/resource_usage.hpp>
#include <runsheet/report/finding.hpp>
#include <runsheet/report/selection.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace runsheet::detail::report {

/// Where CUPTI lost records, all that a traced pass measured may be a lower bound. The untraced
/// one, where `runsheet profile` puts everything, also has keys that no record feeds.
inline bool is_incomplete(result const& of, metric const& key) {
    if (key.pass == "untraced" && key.key.find("cuda_") == std::string::npos) return false;
    return std::ranges::any_of(of.metrics, [&](metric const& flag) {
        return flag.key.ends_with("cuda_incomplete") && flag.pass == key.pass &&
               flag.summary().max > 0;
    });
}

/// A count that the code decides, and not the system.
inline bool is_exact_count(metric const& key) {
    auto const among = [&](auto const& names) { return std::ranges::count(names, key.key) != 0; };
    return key.type == value_class::integer && key.combines_as == kind::counter &&
           key.pass != "gpu_counters" && !among(keys<ResourceUsage>) && !among(keys<CpuCounters>);
}

/// One count's values in all of a side's processes.
struct observed_count {
    std::vector<double> per_iteration;
    std::vector<double> first;
    double iterations = std::numeric_limits<double>::infinity(); ///< The fewest in a sample.
    bool usable = true;

    observed_count(result_list const& side, std::string const& name) {
        for (auto const* const each : side) {
            metric const* const key = each->find(name);
            usable = usable && key != nullptr && key->iterations && !is_incomplete(*each, *key);
            if (!usable) return;
            iterations = std::min(iterations, key->iterations.value_or(1));
            for (double const total : key->known())
                per_iteration.push_back(total / key->iterations.value_or(1));
            if (auto const value = number_of(key->first)) first.push_back(*value);
        }
    }
};

inline bool is_constant(std::vector<double> const& values) {
    return !values.empty() && std::ranges::min(values) == std::ranges::max(values);
}

/// Empty unless the old side is constant, or the new one is and lies outside all of the old.
inline std::optional<finding> compare_exactly(std::vector<double> const& before,
                                              std::vector<double> const& after, finding made) {
    if (before.empty() || after.empty()) return std::nullopt;
    bool const rose = std::ranges::min(after) > std::ranges::max(before);
    bool const fell = std::ranges::max(after) < std::ranges::min(before);
    if (!is_constant(before) && !(is_constant(after) && (rose || fell))) return std::nullopt;
    made.old_value = summarise(before).median;
    made.new_value = summarise(after).median;
    made.note = "an exact count";
    if (rose || fell) {
        made.outcome = rose != made.higher_is_better ? verdict::regression : verdict::improvement;
    } else if (is_constant(after)) {
        made.outcome = verdict::unchanged;
    } else {
        made.outcome = verdict::unsure;
        made.note = "a steady count now varies, from " + json_of(std::ranges::min(after)) + " to " +
                    json_of(std::ranges::max(after));
    }
    return made;
}

/// A finding for the count per iteration, and one for the first call unless it says the same.
inline std::vector<finding> compare_count(std::string const& id, result_list const& before,
                                          result_list const& after, metric const& key) {
    observed_count const one{before, key.key};
    observed_count const other{after, key.key};
    // A compiler's counts repeat, which for any other a single sample cannot show.
    bool const repeats = key.key.starts_with("dynamo_") || key.key == "cuda_kernels";
    // A fraction, such as one flush in 700 iterations, follows the iteration count.
    auto const is_steady = [&](observed_count const& side) {
        return is_constant(side.per_iteration) && (repeats || side.per_iteration.size() > 1) &&
               side.per_iteration.front() == std::floor(side.per_iteration.front());
    };
    finding made{.id = id,
                 .key = per_iteration_name(key.key),
                 .unit = key.unit,
                 .higher_is_better = key.higher_is_better};
    if (!one.usable || !other.usable || other.per_iteration.empty()) {
        observed_count const& counted = one.usable ? one : other;
        if (!counted.usable || !is_steady(counted) || counted.per_iteration.front() == 0) return {};
        made.outcome = verdict::not_comparable;
        (one.usable ? made.old_value : made.new_value) = counted.per_iteration.front();
        made.note =
            std::string{"not counted in full in the "} + (one.usable ? "new" : "old") + " result";
        return {made};
    }
    std::vector<finding> found;
    auto each = is_steady(one) || is_steady(other)
                    ? compare_exactly(one.per_iteration, other.per_iteration, made)
                    : std::nullopt;
    // The shorter samples could not have shown a difference of less than one in a sample.
    if (each && each->outcome != verdict::unchanged) {
        double const apart =
            std::max(std::ranges::max(other.per_iteration) - std::ranges::min(one.per_iteration),
                     std::ranges::max(one.per_iteration) - std::ranges::min(other.per_iteration));
        if (apart * std::min(one.iterations, other.iterations) < 1 - 1e-9) each.reset();
    }
    if (each) found.push_back(*each);

    // What a cache held at the start is the machine's state, not the code's.
    bool const cached = key.key.find("cache_") != std::string::npos || key.key == "fused_subsets";
    if (cached || !(repeats || (is_steady(one) && is_steady(other)))) return found;
    made.key = "first_" + key.key;
    auto const first = compare_exactly(one.first, other.first, made);
    if (first &&
        !(each && each->old_value == first->old_value && each->new_value == first->new_value))
        found.push_back(*first);
    return found;
}

} // namespace runsheet::detail::report
