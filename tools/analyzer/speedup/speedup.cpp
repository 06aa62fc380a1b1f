#include "speedup/speedup.hpp"

#include "judge/coverage.hpp"
#include "judge/differences.hpp"
#include "judge/gate.hpp"
#include "judge/hearing.hpp"
#include "judge/keys.hpp"
#include "loading/labelled_keys.hpp"
#include "loading/result_store.hpp"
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
    amount speedup, error, speedup_low, speedup_high;
    std::string verdict, run;
    amount timestamp;
    note_text note;
    std::string report;
};
BOOST_DESCRIBE_STRUCT(speedup_row, (),
                      (benchmark, variant, speedup, error, speedup_low, speedup_high, verdict, run,
                       timestamp, note, report))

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
            ". Each interval is for " + percent(1 - speedup_risk) + " confidence.");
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
        std::optional<change_range> bounds{}; ///< Of that logarithm.
        std::string verdict{};
    };
    using by_case = std::map<std::string, speedup>;
    using by_batch = std::map<std::size_t, by_case>;

    static std::string imported_gpu(result const& of) {
        return of.from == tool::runsheet ? "" : cell_text(value_in(of.context, "gpu"));
    }

    void require_key() const {
        if (options_->key.empty()) return;
        std::map<std::string, result> examples; // Of each benchmark.
        for (auto const* const outline : results_.outlines()) {
            if (outline->how != status::ok) continue;
            result whole = results_.whole(outline);
            figure const named = figure_named(options_->key, whole);
            if (has_figure(whole, options_->key) && (named.label || named.key->is_numeric()))
                return;
            examples.try_emplace(outline->benchmark, std::move(whole));
        }
        result_list all;
        for (auto const& [benchmark, example] : examples) all.push_back(&example);
        if (!all.empty()) refuse_key(options_->key, all);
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
        result before = results_.whole(baseline);
        result after = results_.whole(&measured);
        std::string const key = options_->key.empty() ? after.time_key : options_->key;
        keys_used_.insert(key);
        after.work.clear(); // Variants may well do a job with other amounts, such as fewer bytes.
        gate_options const asked{
            .keys = {key}, .directions = options_->directions, .across_machines = true};
        hearing heard{{}, {&before}, {&after}, asked};
        heard.decide_all(speedup_risk);
        finding& found = heard.findings.front();
        if (!found.judged) {
            return {std::nullopt, found.key.empty() || (found.old_value && found.new_value)
                                      ? found.note
                                  : found.old_value ? "it has no " + key
                                                    : "the baseline has no " + key};
        }
        shift const& moved = found.judged->middle;
        if (!(ratio_of(found) > 0)) return {std::nullopt, "a ratio needs both values above zero"};
        if (!found.better) return {std::nullopt, key + " has no better direction"};
        if (baseline == &measured) return {estimate{0, 0, 1}, "the baseline itself"};
        add_differences(differences_, {&before, &after});
        add_own_warnings(differences_, {{&before, &after}});
        if (found.direction_is_guessed)
            differences_.warn("lower is taken as better for " + key + "; see --higher-is-better");
        if (baseline->run != measured.run) found.add_note("against run " + baseline->run);
        speedup gain{estimate{std::log(ratio_of(found).value_or(1)), {}, moved.change.freedom},
                     found.note, bounds_of(found), verdict_name(found.outcome)};
        if (moved.scale.is_ratio && !moved.has_lone_side())
            gain.logarithm->error = moved.change.error;
        if (found.better == direction::higher) return gain;
        gain.logarithm->centre = -gain.logarithm->centre;
        if (gain.bounds) gain.bounds = {-gain.bounds->high, -gain.bounds->low};
        return gain;
    }

    void add_row(std::string const& report, std::size_t index, std::string const& name,
                 std::string const& variant, speedup const& found) {
        std::optional<double> value;
        std::optional<double> error;
        if (found.logarithm) value = std::exp(found.logarithm->centre);
        if (value && found.logarithm->error) error = *value * *found.logarithm->error;
        auto const bound = [&](double change_range::* end) {
            return amount{found.bounds ? std::optional{std::exp((*found.bounds).*end)}
                                       : std::nullopt,
                          {},
                          notation::ratio};
        };
        std::vector<std::string_view> left_out;
        if (options_->for_people) left_out = {"report", "speedup_low", "speedup_high", "verdict"};
        if (options_->for_people && report == "latest") left_out = {"report", "run", "timestamp"};
        made_.tables.back().add(entries_of(speedup_row{name,
                                                       variant,
                                                       {value, {}, notation::ratio},
                                                       {error, {}, notation::ratio},
                                                       bound(&change_range::low),
                                                       bound(&change_range::high),
                                                       found.verdict,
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
