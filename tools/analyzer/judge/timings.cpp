#include "judge/timings.hpp"

#include "judge/judge.hpp"
#include "judge/keys.hpp"

#include <runsheet/format/lists.hpp>

#include <algorithm>
#include <concepts>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

/// Why a result has no whole figure for a key; empty if it has one.
std::string why_lacking(result const& of, level const& found, std::string const& side) {
    if (found.middles.empty()) {
        std::string reason = found.key != nullptr ? found.key->why_missing : "";
        if (found.key != nullptr && reason.empty())
            reason = total_behind(of, *found.key).why_missing;
        return "not measured in the " + side + " result" + (reason.empty() ? "" : ": " + reason);
    }
    metric const* const mark = incomplete_mark(of, *found.key);
    return mark == nullptr
               ? ""
               : mark->key + " is set in the " + side + " result, so that is a lower bound";
}

/// It was measured, but only in samples that are left out.
bool is_lost_to_disturbance(level const& found) {
    return found.middles.empty() && found.key != nullptr &&
           std::ranges::any_of(found.key->left_out,
                               [](auto const& sample) { return !is_null(sample.second); });
}

/// A whole number that the code decides, and that was the same in each of several samples.
bool is_exact(level const& found) {
    return found.key->type == value_class::integer &&
           !has(found.key->traits, trait::depends_on_machine) &&
           summary_of(*found.key).deviation == 0;
}

/// By the runs that measured it in full, if any did.
finding compare_runs(result_pair pair, result_list const& old_runs, result_list const& new_runs,
                     std::string const& name, given_directions const& directions) {
    if (old_runs.size() + new_runs.size() == 2) return compare_levels(pair, name, directions);
    auto const [before, after] = runs_for(name, old_runs, new_runs);
    pair.before = before.back();
    pair.after = after.back();
    finding row = compare_levels(pair, name, directions);
    if (row.measured) {
        auto const [older, newer] = levels_over(before, after, name);
        row.measured = evidence_of(older, newer);
        row.note = std::to_string(before.size()) + " and " + std::to_string(after.size()) + " runs";
    }
    return row;
}

/// A GPU has one time: its busy time, or the sum where a side has only that.
std::vector<std::string> usual_times(result_list const& all, result_list const& old_runs,
                                     result_list const& new_runs, gate_options const& options) {
    auto names = times_of(all, options);
    auto const has_busy_time = [](result const* run) { return has_numbers(*run, gpu_busy_key); };
    if (std::ranges::count(names, gpu_key) != 0 && std::ranges::count(names, gpu_busy_key) != 0) {
        std::erase(names, std::ranges::any_of(old_runs, has_busy_time) &&
                                  std::ranges::any_of(new_runs, has_busy_time)
                              ? gpu_key
                              : gpu_busy_key);
    }
    return names;
}

/// The findings that a name stands for. `all` has the results of both sides.
std::vector<finding> findings_for(std::string const& name, result_list const& all,
                                  std::invocable<std::string> auto const& compare) {
    metric const* const key = key_among(all, name);
    if (key == nullptr || key->combines_as != kind::counter) return {compare(name)};
    finding const later = compare(per_iteration_name(name));
    finding const first = compare(first_call_name(name, all));
    // A cost such as compiling is in the first call, whether or not it comes again.
    bool const is_in_first_call =
        (later.old_value.value_or(0) == 0 || later.new_value.value_or(0) == 0) && first.measured &&
        (first.old_value != 0 || first.new_value != 0);
    return is_in_first_call ? std::vector{later, first} : std::vector{later};
}

} // namespace

finding compare_levels(result_pair const& pair, std::string const& name,
                       given_directions const& directions) {
    level const before = level_of(*pair.before, name);
    level const after = level_of(*pair.after, name);
    finding row = finding_for(pair.id(), name, before.key, after.key, directions);
    row.old_value = before.value();
    row.new_value = after.value();
    std::string const old_lack = why_lacking(*pair.before, before, "old");
    std::string const new_lack = why_lacking(*pair.after, after, "new");
    figure_part const part = figure_named(name, *pair.before).part;
    row.was_disturbed = is_lost_to_disturbance(before) || is_lost_to_disturbance(after);
    if (!new_lack.empty()) {
        row.note = new_lack;
        if (old_lack.empty() && !row.was_disturbed) row.outcome = verdict::newly_failing;
    } else if (!old_lack.empty()) {
        row.note = old_lack;
    } else if (part != figure_named(name, *pair.after).part) {
        row.note = "that is a key on one side, and the first call of another key on the other";
    } else if (before.key->unit != after.key->unit) {
        row.note = "the units differ";
    } else if (pair.before->from == pair.after->from &&
               before.key->convention != after.key->convention) {
        row.note = "the old figure is " + before.key->convention + ", and the new one " +
                   after.key->convention;
    } else if (before.key->is_counted_apart() && before.key->combines_as == kind::peak &&
               before.key->iterations != after.key->iterations && row.old_value != row.new_value) {
        row.note = "a peak can grow with a sample's iterations, and those differ";
    } else if (name == wall_key && (row.old_value <= 0 || row.new_value <= 0)) {
        row.note = "a wall time is zero, so the clock was too coarse";
    } else if (row.is_device_time && row.old_value > 0 && row.new_value == 0) {
        row.outcome = verdict::newly_failing;
        row.note = "the new result shows none of this work on the device";
    } else {
        row.outcome = verdict::unsure;
        auto const [older, newer] = levels_over({pair.before}, {pair.after}, name);
        row.measured = evidence_of(older, newer);
        if (part == figure_part::samples && is_exact(before) && is_exact(after))
            row.measured->middle.is_repeated = true;
    }
    return row;
}

std::vector<finding> compare_timings(result_pair const& pair, result_list const& old_runs,
                                     result_list const& new_runs, gate_options const& options,
                                     std::vector<finding> const& counts) {
    result_list all = old_runs;
    all.insert(all.end(), new_runs.begin(), new_runs.end());
    auto const compare = [&](std::string const& name) {
        return compare_runs(pair, old_runs, new_runs, name, options.directions);
    };
    std::vector<finding> found;
    for (auto const& name :
         options.keys.empty() ? usual_times(all, old_runs, new_runs, options) : options.keys) {
        auto const has_it = [&](result const* run) { return key_for(*run, name) != nullptr; };
        if (std::ranges::none_of(all, has_it)) continue;
        for (auto& row : findings_for(name, all, compare)) {
            // A body that never uses a device has no time on it to compare.
            bool const idle = options.keys.empty() && row.is_device_time && row.measured &&
                              row.old_value == 0 && row.new_value == 0;
            if (!idle && !is_ignored(name, options) && !is_ignored(row.key, options) &&
                std::ranges::count(counts, row.key, &finding::key) == 0 &&
                std::ranges::count(found, row.key, &finding::key) == 0)
                found.push_back(std::move(row));
        }
    }
    bool const only_counts = !options.keys.empty() || is_ignored(pair.after->time_key, options);
    if (found.empty() && (counts.empty() || !only_counts)) {
        found.push_back({pair.id(), verdict::not_comparable,
                         "neither side has " + (!options.keys.empty() ? joined(options.keys, " or ")
                                                : only_counts         ? "a count"
                                                                      : "a time")});
    }
    return found;
}

} // namespace runsheet::detail::analyzer
