#pragma once
// Which keys of a pair are compared, and what each measured.
#include <runsheet/format/lists.hpp>
#include <runsheet/report/counts.hpp>
#include <runsheet/report/finding.hpp>
#include <runsheet/report/kernel_times.hpp>
#include <runsheet/report/pairing.hpp>
#include <runsheet/report/sheet_row.hpp>
#include <runsheet/report/text.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/transform.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace runsheet::detail::report {

struct level {
    std::optional<double> value{};
    std::optional<estimate> logarithm{}; ///< Empty unless `value` is above zero.
    metric const* key = nullptr;
};

inline level single_level(std::optional<double> value, metric const* key) {
    return {value, value > 0 ? std::optional{estimate{std::log(value.value_or(1))}} : std::nullopt,
            key};
}

/// `name` is a key, `first_` and a key, or `compile_time_s`. A counter is read per iteration.
inline level level_of(result const& of, std::string const& name) {
    metric const* key = of.find(name);
    if (key == nullptr && name == "compile_time_s")
        return single_level(of.compile_time(), of.find(wall_key));
    if (key == nullptr && name.starts_with("first_")) {
        key = of.find(key_in(name));
        return single_level(key != nullptr ? number_of(key->first) : std::nullopt, key);
    }
    if (key != nullptr && key->combines_as == kind::counter)
        key = of.find(per_iteration_name(name));
    if (key == nullptr || !key->is_numeric()) return {};
    if (key->pooled || key->combines_as == kind::peak)
        return single_level(key->headline().second, key);
    if (auto const& given = key->reported) {
        level made = single_level(given->mean ? given->mean : given->median, key);
        if (made.logarithm && given->deviation >= 0 && given->count >= 2) {
            made.logarithm->error = *given->deviation / *made.value / std::sqrt(*given->count);
            made.logarithm->freedom = *given->count - 1;
        }
        return made;
    }
    auto const values = key->known();
    auto const logarithm = trimmed_mean(values | ranges::views::transform([](double each) {
                                            return std::log(std::max(each, 0.0));
                                        }) |
                                        ranges::to_vector);
    // exp(log(x)) is not quite x.
    bool const plain = !logarithm || is_constant(values);
    return {plain ? summarise(values).median : std::exp(logarithm->centre), logarithm, key};
}

inline bool is_ignored(std::string const& key, gate_options const& options) {
    return std::ranges::any_of(options.ignored_keys,
                               [&](auto const& pattern) { return name_matches(pattern, key); });
}

/// Has a `change`, still to be judged, or else says why not.
inline finding compare_levels(result_pair const& pair, std::string const& name) {
    level const before = level_of(*pair.before, name);
    level const after = level_of(*pair.after, name);
    finding made{.id = pair.id(),
                 .outcome = verdict::not_comparable,
                 .key = name,
                 .old_value = before.value,
                 .new_value = after.value};
    if (metric const* const key = after.key != nullptr ? after.key : before.key) {
        made.unit = key->unit;
        made.higher_is_better = key->higher_is_better;
    }
    if (!before.value || !after.value) {
        made.note =
            std::string{"not measured in the "} + (before.value ? "new" : "old") + " result";
    } else if (is_incomplete(*pair.before, *before.key) || is_incomplete(*pair.after, *after.key)) {
        made.note = "GPU records were lost, so this is a lower bound";
    } else if (before.key->unit != after.key->unit) {
        made.note = "the units differ";
    } else if (!before.logarithm || !after.logarithm) {
        made.note = "a ratio needs both values above zero";
    } else {
        set_change(made, *before.logarithm, *after.logarithm);
        made.outcome = verdict::unsure;
    }
    return made;
}

inline void note_kernels(finding& timing, result_list const& before, result_list const& after) {
    if (timing.key == gpu_key || timing.key == "per_iter_cuda_kernel_time_s")
        timing.kernels = kernels_that_moved(before, after);
}

[[noreturn]] inline void refuse_key(std::string const& name, result const& example) {
    std::vector<std::string> names;
    for (auto const& each : example.metrics) {
        if (each.is_numeric() && each.combines_as != kind::counter) names.push_back(each.key);
    }
    throw std::invalid_argument{"--key " + name + ": no result has that number; there are " +
                                first_few(names, 12)};
}

/// Throws for a `--key` that no result has, which would otherwise pass the gate unseen.
inline void require_keys(std::vector<result_pair> const& pairs, gate_options const& options) {
    result_list good;
    for (auto const& pair : pairs) {
        for (auto const* const each : {pair.before, pair.after}) {
            if (each != nullptr && each->how == status::ok) good.push_back(each);
        }
    }
    for (auto const& name : options.keys) {
        auto const has_it = [&](result const* each) {
            return level_of(*each, name).key != nullptr;
        };
        if (good.empty() || std::ranges::any_of(good, has_it)) continue;
        refuse_key(name, *good.front());
    }
}

/// Findings for the counts that `--key` names, or without it for all.
inline std::vector<finding> compare_counts(std::string const& id, result_list const& before,
                                           result_list const& after, gate_options const& options) {
    std::vector<finding> found;
    for (auto const& key : before.back()->metrics) {
        if (!is_exact_count(key) || is_ignored(key.key, options)) continue;
        for (auto& each : compare_count(id, before, after, key)) {
            bool const asked = options.keys.empty() ||
                               std::ranges::count(options.keys, key.key) != 0 ||
                               std::ranges::count(options.keys, each.key) != 0;
            if (asked && !is_ignored(each.key, options)) found.push_back(std::move(each));
        }
    }
    return found;
}

/// Findings for the keys that `--key` names, or without it for wall and GPU time, but for those in
/// `counts`.
inline std::vector<finding> compare_timings(result_pair const& pair, gate_options const& options,
                                            std::vector<finding> const& counts) {
    std::vector<finding> found;
    for (auto name :
         options.keys.empty() ? std::vector<std::string>{wall_key, gpu_key} : options.keys) {
        metric const* const key = pair.after->find(name);
        if (key != nullptr && key->combines_as == kind::counter) name = per_iteration_name(name);
        if (is_ignored(name, options) || std::ranges::count(counts, name, &finding::key) != 0 ||
            std::ranges::count(found, name, &finding::key) != 0)
            continue;
        finding made = compare_levels(pair, name);
        // A body that never uses the GPU has no GPU time to compare.
        bool const idle = name == gpu_key && made.old_value == 0 && made.new_value == 0;
        if ((made.old_value || made.new_value) && !idle) found.push_back(std::move(made));
    }
    bool const only_counts = !options.keys.empty() || is_ignored(wall_key, options);
    if (found.empty() && (counts.empty() || !only_counts)) {
        found.push_back({pair.id(), verdict::not_comparable,
                         "neither side has " + (!options.keys.empty() ? joined(options.keys, " or ")
                                                : only_counts         ? "a steady count"
                                                                      : "a time")});
    }
    return found;
}

} // namespace runsheet::detail::report
