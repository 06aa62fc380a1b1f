#include "speedup/speedup.hpp"
#include "judge/coverage.hpp"

#include "judge/differences.hpp"
#include "judge/gate.hpp"
#include "judge/keys.hpp"
#include "judge/pairing.hpp"
#include "judge/timings.hpp"
#include "loading/labelled_keys.hpp"
#include "loading/result_store.hpp"
#include "model/inference.hpp"
#include "model/runs.hpp"
#include "output/rows.hpp"

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/enumerate.hpp>
#include <range/v3/view/map.hpp>
#include <range/v3/view/reverse.hpp>
#include <range/v3/view/transform.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

/// A row of `speedup`.
struct speedup_row {
    std::string benchmark, variant;
    amount speedup, error;
    std::string run;
    amount timestamp;
    note_text note;
    std::string report;
};
BOOST_DESCRIBE_STRUCT(speedup_row, (),
                      (benchmark, variant, speedup, error, run, timestamp, note, report))

/// Each round's median, as the harness's table has it, by its turn.
std::map<double, double> medians_by_turn(result const& of, std::string const& name) {
    metric const* const key = key_for(of, name);
    std::map<double, double> medians;
    if (key == nullptr || key->pooled || key->combines_as == kind::peak ||
        (key->key != name && key->key != per_iteration_name(name)) ||
        key->round_sizes.size() != of.rounds.size() ||
        !std::ranges::all_of(of.rounds, [](auto const& round) { return round.turn.has_value(); }))
        return medians;
    auto next = key->numbers.begin();
    for (auto const& [round, size] : ranges::views::enumerate(key->round_sizes)) {
        std::vector<double> own{next, next + static_cast<std::ptrdiff_t>(size)};
        next += static_cast<std::ptrdiff_t>(size);
        std::erase_if(own, [](double value) { return !std::isfinite(value); });
        if (auto const middle = summarise(own).median)
            medians[static_cast<double>(of.rounds[round].turn.value_or(0))] = *middle;
    }
    return medians;
}

/// By the rounds that ran back to back, in which the machine's drift cancels. It needs two pairs.
std::optional<shift> shift_in_turns(result const& baseline, result const& variant,
                                    std::string const& key) {
    auto const before = medians_by_turn(baseline, key);
    level older, newer;
    for (auto const& [turn, middle] : medians_by_turn(variant, key)) {
        if (!before.contains(turn)) continue;
        older.middles.push_back({before.at(turn)});
        newer.middles.push_back({middle});
    }
    if (older.middles.size() < 2) return std::nullopt;
    shift const found = evidence_of(older, newer, pairing::by_position).middle;
    return found.is_ratio ? std::optional{found} : std::nullopt;
}

/// As `compare` takes a count. Empty for any other key, and where there are no samples.
std::optional<shift> shift_of_count(result const& baseline, result const& variant,
                                    std::string const& key) {
    metric const* const read = key_for(variant, key);
    if (read == nullptr || !total_behind(variant, *read).is_count()) return std::nullopt;
    level const before = by_means(level_of(baseline, key));
    level const after = by_means(level_of(variant, key));
    if (before.middles.empty() || after.middles.empty()) return std::nullopt;
    return evidence_of(before, after).middle;
}

/// Measures every speedup when it is made, and then arranges them in tables.
class speedup_report {
public:
    speedup_report(input const& from, speedup_options const& options)
        : options_{&options}, results_{from}, batches_{batches_of(results_.outlines())} {
        std::set<std::string> models;
        for (auto const* const outline : results_.outlines()) models.insert(imported_gpu(*outline));
        models.erase("");
        several_gpus_ = models.size() > 1;
        require_baseline(results_.outlines(), options);
        require_key();
        for (auto const& [index, batch] : ranges::views::enumerate(batches_)) {
            for (auto const* const measured : batch.results) {
                if (variant_of(*measured, options.axis) == options.baseline)
                    baselines_[name_for(*measured)][index] = measured;
            }
        }
        for (auto const& [index, batch] : ranges::views::enumerate(batches_)) {
            for (auto const* const measured : batch.results) add(index, *measured);
        }
        if (by_variant_.empty())
            throw std::invalid_argument{"no result has a value of " + options.axis +
                                        " besides the baseline"};
    }

    answer make() {
        bool const several = std::ranges::any_of(
            by_variant_, [](auto const& variant) { return variant.second.size() > 1; });
        if (options_->report != "history") {
            made_.tables.emplace_back();
            for (auto const& [variant, runs] : by_variant_) add_latest(variant, runs);
        }
        if (options_->report == "history" || (options_->report.empty() && several)) {
            if (made_.tables.empty() || options_->for_people) made_.tables.emplace_back();
            for (auto const& [variant, runs] : by_variant_) add_history(variant, runs);
        }
        for (auto const& difference : differences_.lines()) made_.notes.push_back(difference);
        made_.notes.push_back(
            "Above 1 is better than " + options_->axis + '=' + options_->baseline + ", by " +
            (keys_used_.empty() ? "time" : joined(keys_used_, " and ")) +
            ". The error is one standard error between processes, and needs several a side.");
        if (!any_speedup_) {
            made_.notes.emplace_back("No speedup could be computed.");
            made_.exit_status = exit_unusable;
        }
        return std::move(made_);
    }

private:
    struct speedup {
        std::optional<estimate> logarithm;
        std::string note;
    };
    using by_case = std::map<std::string, speedup>;
    using by_batch = std::map<std::size_t, by_case>;

    static std::string imported_gpu(result const& of) {
        return of.from == tool::runsheet ? "" : cell_text(value_in(of.context, "gpu"));
    }

    void require_key() const {
        if (options_->key.empty()) return;
        std::optional<result> example;
        for (auto const* const outline : results_.outlines()) {
            if (outline->how != status::ok) continue;
            result whole = results_.whole(outline);
            add_label_keys(whole, expand_labels({options_->key}, {&whole}).of_labels);
            if (key_for(whole, options_->key) != nullptr) return;
            if (!example) example = std::move(whole);
        }
        if (example) refuse_key(options_->key, *example);
    }

    [[nodiscard]] std::string name_for(result const& measured) const {
        std::string const gpu = several_gpus_ ? imported_gpu(measured) : "";
        return case_of(measured, options_->axis) + (gpu.empty() ? "" : " on " + gpu);
    }

    [[nodiscard]] bool fixed_baseline() const {
        return options_->baseline_run == "oldest" || options_->baseline_run == "latest";
    }

    [[nodiscard]] result const* baseline_for(std::string const& name, std::size_t index) const {
        auto const found = baselines_.find(name);
        if (found == baselines_.end()) return nullptr;
        auto const& all = found->second;
        if (fixed_baseline()) {
            result_list good = all | ranges::views::values | ranges::to<result_list>;
            std::erase_if(good, [](auto const* measured) { return measured->how != status::ok; });
            if (!good.empty())
                return options_->baseline_run == "oldest" ? good.front() : good.back();
        }
        auto const later = all.upper_bound(index);
        return (later == all.begin() ? later : std::prev(later))->second;
    }

    void add(std::size_t index, result const& measured) {
        std::string const variant = variant_of(measured, options_->axis);
        if (variant.empty() || (variant == options_->baseline && !fixed_baseline())) return;
        std::string const name = name_for(measured);
        auto const [at, fresh] =
            by_variant_[variant][index].emplace(name, measure(baseline_for(name, index), measured));
        if (!fresh) at->second = {std::nullopt, "several results have these axes"};
        any_speedup_ = any_speedup_ || at->second.logarithm;
    }

    speedup measure(result const* baseline, result const& measured) {
        if (measured.how != status::ok) return {std::nullopt, cause_of(measured)};
        if (baseline == nullptr) return {std::nullopt, "it has no baseline"};
        if (baseline->how != status::ok)
            return {std::nullopt, "the baseline: " + cause_of(*baseline)};
        if (measured.ambiguous || baseline->ambiguous)
            return {std::nullopt, "several benchmarks have this name"};
        result before = results_.whole(baseline);
        result after = results_.whole(&measured);
        auto const labels = expand_labels({options_->key}, {&before, &after}).of_labels;
        for (result* const side : {&before, &after}) add_label_keys(*side, labels);
        share_traits({&before, &after});
        if (lacked_cuda(before) != lacked_cuda(after))
            return {std::nullopt, "CUDA could not start for one of the two"};
        std::string const key = options_->key.empty() ? after.time_key : options_->key;
        keys_used_.insert(key);
        finding const found = compare_levels({&before, &after}, key, options_->directions);
        if (!found.measured) {
            return {std::nullopt, !found.new_value   ? "it has no " + key
                                  : !found.old_value ? "the baseline has no " + key
                                                     : found.note};
        }
        shift const moved =
            shift_of_count(before, after, key)
                .value_or(shift_in_turns(before, after, key).value_or(found.measured->middle));
        if (!moved.is_ratio) return {std::nullopt, "a ratio needs both values above zero"};
        if (!found.better) return {std::nullopt, key + " has no better direction"};
        if (baseline == &measured) return {estimate{0, 0, 1}, "the baseline itself"};
        add_differences(differences_, {&before, &after});
        add_own_warnings(differences_, {{&before, &after}});
        if (found.direction_is_guessed)
            differences_.warn("lower is taken as better for " + key + "; see --higher-is-better");
        estimate gain = moved.change;
        if (!moved.is_repeated) gain.error.reset();
        if (found.better == direction::lower) gain.centre = -gain.centre;
        return {gain, baseline->run == measured.run ? "" : "against run " + baseline->run};
    }

    void add_row(std::string const& report, std::size_t index, std::string const& name,
                 std::string const& variant, speedup const& found) {
        std::optional<double> value;
        std::optional<double> error;
        if (found.logarithm) value = std::exp(found.logarithm->centre);
        if (value && found.logarithm->error) error = *value * *found.logarithm->error;
        std::vector<std::string_view> left_out;
        if (options_->for_people) left_out = {"report"};
        if (options_->for_people && report == "latest") left_out = {"report", "run", "timestamp"};
        made_.tables.back().add(entries_of(speedup_row{name,
                                                       variant,
                                                       {value, {}, notation::ratio},
                                                       {error, {}, notation::ratio},
                                                       batches_[index].name,
                                                       {batches_[index].began, {}, notation::date},
                                                       {found.note},
                                                       report},
                                           left_out));
    }

    static std::set<std::string> measured(by_case const& cases) {
        std::set<std::string> names;
        for (auto const& [name, gain] : cases) {
            if (gain.logarithm) names.insert(name);
        }
        return names;
    }

    static speedup geomean(by_case const& cases, std::set<std::string> const& over,
                           std::string const& note) {
        auto const parts = over | ranges::views::transform([&](std::string const& name) {
                               return cases.at(name).logarithm.value();
                           }) |
                           ranges::to_vector;
        return {parts.empty() ? std::nullopt : std::optional{average(parts)}, note};
    }

    /// One row for each case, from the newest run that has it.
    void add_latest(std::string const& variant, by_batch const& batches) {
        by_case all;
        for (auto const& [index, cases] : batches | ranges::views::reverse) {
            for (auto const& [name, gain] : cases) {
                if (all.emplace(name, gain).second) add_row("latest", index, name, variant, gain);
            }
        }
        auto const names = measured(all);
        add_row("latest", batches.rbegin()->first, "GEOMEAN", variant,
                geomean(all, names,
                        "of " + std::to_string(names.size()) +
                            (names.size() == all.size()
                                 ? ""
                                 : ", and " + std::to_string(all.size() - names.size()) +
                                       " left out")));
    }

    /// A geomean over a set that changes would move when a benchmark fails, so all runs share one.
    void add_history(std::string const& variant, by_batch const& batches) {
        std::set<std::string> common;
        std::set<std::size_t> shown;
        for (auto const& [index, cases] : batches | ranges::views::reverse) {
            auto names = measured(cases);
            if (!shown.empty())
                std::erase_if(names, [&](auto const& name) { return !common.contains(name); });
            if (names.empty()) continue;
            common = std::move(names);
            shown.insert(index);
        }
        std::map<std::string, std::string> left_out;
        for (auto const& [index, cases] : batches) {
            add_row(
                "history", index, "GEOMEAN", variant,
                shown.contains(index)
                    ? geomean(cases, common, "of " + std::to_string(common.size()) + " in common")
                    : speedup{std::nullopt, "nothing in common with later runs"});
            for (auto const& [name, gain] : cases) {
                if (!gain.logarithm)
                    left_out[name] = "in run " + batches_[index].name + ", " + gain.note;
                if (!common.contains(name)) left_out.emplace(name, "not every run has it");
            }
        }
        for (auto const& [name, why] : left_out) {
            if (!common.contains(name))
                made_.notes.push_back("The history of " + variant + " leaves out " + name + ": " +
                                      why);
        }
    }

    speedup_options const* options_;
    result_store results_;
    std::vector<run_results> batches_;
    bool several_gpus_ = false;
    std::map<std::string, std::map<std::size_t, result const*>> baselines_;
    std::map<std::string, by_batch> by_variant_;
    remarks differences_;
    std::set<std::string> keys_used_;
    bool any_speedup_ = false;
    answer made_;
};

} // namespace

answer make_speedup(input const& from, speedup_options const& options) {
    return speedup_report{from, options}.make();
}

} // namespace runsheet::detail::analyzer
