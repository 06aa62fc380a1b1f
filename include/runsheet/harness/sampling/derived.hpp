#pragma once
// Gives a derived metric its figure for one call, however many calls the sample had.
#include <runsheet/measure/totals/trial_row.hpp>
#include <runsheet/results/readings.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// A number or labelled values, multiplied by `times` and divided by `parts`.
inline cell rescaled(cell value, double times, double parts = 1) {
    if (times == parts || std::holds_alternative<bool>(value)) return value;
    if (auto const number = number_of(value)) return exact_cell(*number * times / parts);
    if (auto* const sums = std::get_if<label_amounts>(&value)) {
        for (auto& [label, sum] : sums->amounts) {
            if (sum) sum = static_cast<double>(*sum) * times / parts;
        }
    }
    return value;
}

/// By what share two values differ. It is 1 or more unless they are of one sort.
inline double distance(cell const& one, cell const& other) {
    auto const between = [](long double left, long double right) {
        return static_cast<double>(
            left == right ? 0 : std::abs(left - right) / std::max(std::abs(left), std::abs(right)));
    };
    auto const left = number_of(one), right = number_of(other);
    if (left && right) return between(*left, *right);
    auto const* const ours = std::get_if<label_amounts>(&one);
    auto const* const theirs = std::get_if<label_amounts>(&other);
    if (ours == nullptr || theirs == nullptr || ours->amounts.size() != theirs->amounts.size())
        return json_of(one) == json_of(other) ? 0 : 1;
    double most = 0;
    for (std::size_t i = 0; i < ours->amounts.size(); ++i) {
        most = std::max(most, between(ours->amounts[i].second.value_or(0),
                                      theirs->amounts[i].second.value_or(0)));
    }
    return most;
}

/// A figure is that of the mean call. An integer cannot hold a mean such as 2.5, so the function is
/// tried on rows that differ in one thing each, to tell which way to that figure is sound:
/// - the rounded means, if it does not hinge on their rounding, or only by 0.01%;
/// - the totals, if it is a ratio or a sum of members that can hold theirs;
/// - a straight line between the means rounded down and up, if it follows one.
/// Rows with a 0 that the calls may never have had come last, since it may be a divisor.
class derived_keys {
public:
    /// `sample` has a reading for each of the `keys`. In a body's row, a plain float is a mean.
    derived_keys(trial_row& row, std::span<column const> keys, std::span<reading> sample,
                 double calls, bool is_of_body)
        : row_{&row}, keys_{keys}, sample_{sample}, calls_{calls} {
        for (std::size_t i = 0; i < keys.size(); ++i) {
            if (keys[i].is_derived) continue;
            if (auto const* const parts = std::get_if<label_amounts>(&sample[i].value)) {
                for (auto const& [label, part] : parts->amounts)
                    add_sum(i, label, static_cast<double>(part.value_or(0)));
            }
            auto const value = number_of(sample[i].value);
            if (!value || !keys[i].is_number()) continue;
            if (keys[i].combines_as == kind::counter) {
                add_sum(i, {}, *value);
            } else if (keys[i].is_plain_float) {
                double const values = is_of_body ? sample[i].share_of_calls * calls : 1;
                sums_.push_back({i, {}, *value * values, *value, 0, values != calls});
            } else if (is_of_body && keys[i].combines_as == kind::peak) {
                row.put(i, {}, *value);
            }
        }
    }

    /// A derived key that `whole`, which holds the sample, has a reason for stays null.
    void fill(readings& whole) {
        bool has_lost_some = false;
        for (auto const& [key, why] : whole.about.missing)
            has_lost_some |= why == overwritten_by_body;
        for (key_ = 0; key_ < keys_.size(); ++key_) {
            column const& key = keys_[key_];
            if (!key.is_derived || whole.about.missing.contains(key.key)) continue;
            sample_[key_] = {};
            if (has_lost_some || !find_figure()) {
                whole.explain(key.key, has_lost_some ? overwritten_by_body : hinges_on_rounding);
                continue;
            }
            bool const adds_up = key.combines_as == kind::counter || key.combines_as == kind::tally;
            sample_[key_].span = figure_.span;
            sample_[key_].value = rescaled(figure_.value, adds_up ? calls_ : 1, figure_.calls);
            if (!figure_.why_null.empty()) whole.explain(key.key, figure_.why_null);
        }
    }

private:
    static constexpr std::string_view hinges_on_rounding =
        "it reads an integer that cannot hold the calls' mean, and is not linear, nor a ratio of "
        "members that can hold their totals; work it out in the body";

    /// A member, or one of its labels, that the calls add up in.
    struct sum {
        std::size_t key;
        std::string_view label;
        double total;
        double rounded; ///< The mean, away from 0.
        double step;    ///< From the mean rounded the other way; 0 where the member can hold it.
        /// A float that not every call gave. Beside counters, it has a meaning only in a ratio.
        bool is_sparse = false;
        bool fits_twice = true; ///< The member has room for twice the total.
        double most = 0;        ///< What it holds when it is given that.
    };

    struct outcome {
        cell value{};
        std::optional<call_span> span{};
        std::string_view why_null{};
        bool threw = false;
        double calls = 1; ///< How many the value is a sum of.
    };

    /// What a row holds of one sum.
    using holding = double (*)(sum const&);
    static double rounded(sum const& one) { return one.rounded; }
    static double one_up(sum const& one) { return one.rounded + one.step; }
    static double one_down(sum const& one) { return one.rounded - one.step; }
    static double doubled(sum const& one) { return 2 * one.rounded; }
    static double totalled(sum const& one) { return one.fits_twice ? one.total : one.rounded; }

    void add_sum(std::size_t key, std::string_view label, double total) {
        double const mean = total / calls_;
        double const step = std::copysign(keys_[key].tick, mean);
        double const steps = step == 0 ? 0 : mean / step;
        bool const is_whole = std::abs(std::round(steps) - steps) <= 1e-12 * steps;
        sums_.push_back(
            {key, label, total, is_whole ? mean : std::ceil(steps) * step, is_whole ? 0 : step});
    }

    double put(sum const& one, double value) { return row_->put(one.key, one.label, value); }

    /// Only on the mean row is an exception the function's own fault.
    [[gnu::noinline]] outcome read(bool is_trial = true) {
        readings one;
        one.expect(keys_.subspan(key_, 1), unset_by_body);
        if (!row_->read_derived(key_, one, is_trial)) return {.threw = true};
        reading& found = one.all.back();
        std::string_view const why = found.span ? not_finite : unset_by_body;
        return {std::move(found.value), found.span, one.about.missing.empty() ? "" : why};
    }

    void hold(holding value_of) {
        for (auto const& one : sums_) put(one, value_of(one));
    }

    outcome with(holding value_of, bool spreads_twice = false) {
        hold(value_of);
        row_->double_spreads(spreads_twice);
        return read();
    }

    [[gnu::noinline]] static double apart(outcome const& one, outcome const& other,
                                          double factor = 1) {
        return one.threw || other.threw ? 1 : distance(rescaled(one.value, factor), other.value);
    }

    /// How far the figure moves from `at_base` as one sum at a time leaves it for `other`.
    double moved(holding base, outcome const& at_base, holding other) {
        hold(base);
        row_->double_spreads(false);
        double most = 0;
        for (auto const& one : sums_) {
            if (other(one) == base(one)) continue;
            put(one, other(one));
            most = std::max(most, apart(at_base, read()));
            put(one, base(one));
        }
        return most;
    }

    /// The same as the means are rounded down, one at a time and all together.
    double moved_down(outcome const& mean) {
        return std::max(moved(rounded, mean, one_down), apart(mean, with(one_down)));
    }

    /// As do the two after it, it returns whether it has left a sound figure in `figure_`.
    bool find_figure() {
        hold(rounded);
        row_->double_spreads(false);
        outcome const mean = figure_ = read(false);
        if (calls_ == 1) return true;
        double const by_spreads = apart(mean, with(rounded, true));
        double const by_steps = std::max(by_spreads, moved(rounded, mean, one_up));
        bool const reads_sparse = moved(rounded, mean, [](sum const& one) {
                                      return one.is_sparse ? doubled(one) : one.rounded;
                                  }) != 0;
        return (reads_sparse && by_totals(mean, false)) ||
               (by_steps == 0 && moved_down(mean) == 0) ||
               (!reads_sparse && by_totals(mean, true)) || (by_spreads == 0 && along_line(mean)) ||
               (by_steps <= 1e-4 && moved_down(mean) <= 1e-4);
    }

    bool by_totals(outcome const& mean, bool may_be_a_sum) {
        for (auto& one : sums_) {
            one.most = put(one, 2 * one.total);
            one.fits_twice = std::abs(one.most - 2 * one.total) <= 1e-6 * std::abs(one.total);
        }
        outcome const two_means = with(doubled, true);
        bool const is_ratio = apart(mean, two_means) < 1e-6;
        if (!is_ratio && (!may_be_a_sum || apart(mean, two_means, 2) >= 1e-6)) return false;
        outcome all = with(totalled);
        outcome const twice =
            with([](sum const& one) { return one.fits_twice ? 2 * one.total : one.rounded; }, true);
        if (apart(all, twice, is_ratio ? 1 : 2) >= 1e-6 || moved(totalled, all, [](sum const& one) {
                                                               return one.fits_twice ? one.total
                                                                                     : one.most / 2;
                                                           }) != 0)
            return false;
        all.calls = is_ratio ? 1 : calls_;
        figure_ = all;
        return true;
    }

    bool along_line(outcome const& mean) {
        auto const number = [](outcome const& of) {
            return number_of(of.value).value_or(std::numeric_limits<double>::quiet_NaN());
        };
        double const base = number(mean);
        auto const is_near = [&](outcome const& seen, double expected) {
            return std::abs(number(seen) - expected) <=
                   1e-9 * (std::abs(expected) + std::abs(base));
        };
        double at_means = base, all_down = base;
        hold(rounded);
        row_->double_spreads(false);
        for (auto const& one : sums_) {
            if (one.step == 0) continue;
            put(one, one_up(one));
            double const rise = number(read()) - base;
            put(one, one_down(one));
            if (!is_near(read(), base - rise)) return false;
            put(one, one.rounded);
            at_means -= rise * (one.rounded - one.total / calls_) / one.step;
            all_down -= rise;
        }
        if (!is_near(with(one_down), all_down)) return false;
        figure_ = {real_cell(at_means)};
        return true;
    }

    trial_row* row_;
    std::span<column const> keys_;
    std::span<reading> sample_;
    double calls_;
    std::vector<sum> sums_;
    std::size_t key_ = 0; ///< The derived one that is being worked out.
    outcome figure_;
};

} // namespace runsheet::detail
