#pragma once
// Gives a derived metric its figure for one call, however many calls the sample had.
#include <runsheet/measure/totals/any_total.hpp>
#include <runsheet/measure/totals/stand_in_row.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// A number or labelled values, multiplied by `times` and divided by `parts`.
inline stored_value rescaled(stored_value const& value, double times, double parts = 1) {
    if (times == parts) return value;
    auto const of = [&](double number) {
        double const scaled = number * times / parts;
        return scaled == std::floor(scaled) ? stored_total<std::int64_t>(scaled)
                                            : to_stored(scaled);
    };
    if (value.form == stored_form::number) return of(value.nearest);
    stored_value all = value;
    all.by_label.clear();
    for (auto const& [label, sum] : value.by_label)
        all.add_label(label, sum.digits.empty() ? stored_value{} : of(sum.nearest));
    return all;
}

/// By what share two values differ. It is 1 or more unless they are of one sort.
inline double distance(stored_value const& one, stored_value const& other) {
    auto const between = [](double left, double right) {
        return left == right ? 0
                             : std::abs(left - right) / std::max(std::abs(left), std::abs(right));
    };
    if (one.form != other.form || one.by_label.size() != other.by_label.size()) return 1;
    if (one.form == stored_form::text) return one.text == other.text ? 0 : 1;
    double most = between(one.nearest, other.nearest);
    for (std::size_t i = 0; i < one.by_label.size(); ++i)
        most = std::max(most,
                        between(one.by_label[i].second.nearest, other.by_label[i].second.nearest));
    return most;
}

/// A figure is that of the mean call. An integer cannot hold a mean such as 2.5, so the function is
/// called on rows that differ in one thing each, to tell which way to that figure is sound:
/// - the rounded means, if it does not hinge on their rounding, or only by 0.01%;
/// - the totals, if it is a ratio or a sum of members that can hold theirs;
/// - a straight line between the means rounded down and up, if it follows one.
class derived_keys {
public:
    /// `sample` has a reading for each of the `keys`. In a body's row, a plain float is a mean.
    derived_keys(stand_in_row& row, std::span<column const> keys, std::span<reading> sample,
                 double calls, bool is_of_body)
        : row_{&row}, keys_{keys}, sample_{sample}, calls_{calls} {
        for (std::size_t i = 0; i < keys.size(); ++i) {
            stored_value const& value = sample[i].value;
            if (keys[i].is_derived) continue;
            for (auto const& [label, part] : value.by_label) add_sum(i, label, part.nearest);
            if (value.form != stored_form::number) continue;
            if (keys[i].combines_as == kind::counter) {
                add_sum(i, {}, value.nearest);
            } else if (is_of_body && keys[i].is_plain_float) {
                sums_.push_back({i, {}, value.nearest * calls, value.nearest});
            } else if (is_of_body && keys[i].combines_as == kind::peak) {
                row.put(i, {}, value.nearest);
            }
        }
    }

    /// A derived key that has a reason in `info` stays null.
    void fill(sample_info& info) {
        bool const has_lost_some = std::ranges::any_of(
            info.missing, [](auto const& null) { return null.second == overwritten_by_body; });
        auto const mean = with([](sum const& one) { return one.rounded; });
        auto const by_gauges = moved_by_gauges(mean);
        auto by_rounding = moved_by(mean, [&](sum const& one) { return rounded_otherwise(one); });
        auto const lines = along_lines(mean);
        for (auto& one : sums_) one.fits = is_near(put(one, 2 * one.total), 2 * one.total, 1e-6);
        auto const all = with([](sum const& one) { return one.fits ? one.total : one.rounded; });
        auto const by_unfit = moved_by(
            all, [&](sum const& one) { return one.fits ? one.held : put(one, 2 * one.total) / 2; });
        row_->double_spreads();
        auto const twice =
            with([](sum const& one) { return one.fits ? 2 * one.total : one.rounded; });
        auto const two_means = with([](sum const& one) { return 2 * one.rounded; });
        std::vector<double> by_spreads(by_rounding.size());
        auto const mean_again = with([](sum const& one) { return one.rounded; });
        note_moves(by_spreads, mean, mean_again), note_moves(by_rounding, mean, mean_again);

        for (std::size_t i = 0, at = 0; i < keys_.size(); ++i) {
            if (!keys_[i].is_derived) continue;
            std::size_t const own = at++;
            std::string const key{keys_[i].key};
            if (info.missing.contains(key)) continue;
            auto const grows_by = [&](double factor) {
                return by_unfit[own] == 0 &&
                       distance(rescaled(all.value(own), factor), twice.value(own)) < 1e-6 &&
                       distance(rescaled(mean.value(own), factor), two_means.value(own)) < 1e-6;
            };
            bool const is_exact = calls_ == 1 || by_rounding[own] == 0;
            bool const is_sum = !is_exact && !grows_by(1) && grows_by(2);
            bool const of_totals = is_sum || (!is_exact && grows_by(1));
            bool const on_line =
                !is_exact && !of_totals && by_spreads[own] == 0 && !is_nan(lines[own]);
            if (has_lost_some || (!is_exact && !of_totals && !on_line && by_rounding[own] > 1e-4)) {
                sample_[i] = {};
                info.missing.emplace(key, has_lost_some ? overwritten_by_body : hinges_on_rounding);
                continue;
            }
            figures const& chosen = of_totals ? all : mean;
            bool const adds_up =
                keys_[i].combines_as == kind::counter || keys_[i].combines_as == kind::tally;
            sample_[i] = chosen.readings[own];
            sample_[i].value = rescaled(on_line ? to_stored(lines[own]) : chosen.value(own),
                                        adds_up ? calls_ : 1, is_sum ? calls_ : 1);
            sample_[i].is_untouched = by_gauges[own] != 0;
            if (auto const why = chosen.info.missing.find(key); why != chosen.info.missing.end())
                info.missing.insert(*why);
        }
    }

private:
    static constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    static constexpr std::string_view hinges_on_rounding =
        "it reads an integer that cannot hold the calls' mean, and is no ratio or sum of members "
        "that can hold their totals; work it out in the body";

    /// A member, or one of its labels, that the calls add up in.
    struct sum {
        std::size_t key;
        std::string_view label;
        double total;
        double rounded; ///< The mean, away from 0, so that a divisor stays one.
        bool fits = true;
        double held = 0;
    };

    struct figures {
        std::vector<reading> readings;
        sample_info info;

        [[nodiscard]] stored_value const& value(std::size_t place) const {
            return readings[place].value;
        }
    };

    static bool is_near(double one, double other, double share = 1e-12) {
        return std::abs(one - other) <= share * std::abs(other);
    }

    void add_sum(std::size_t key, std::string_view label, double total) {
        double const tick = keys_[key].tick;
        double const mean = total / calls_;
        double const steps = tick == 0 ? 0 : std::abs(mean / tick);
        bool const is_whole = is_near(std::round(steps), steps);
        sums_.push_back(
            {key, label, total, is_whole ? mean : std::copysign(std::ceil(steps) * tick, mean)});
    }

    /// The step towards 0, unless that is 0.
    [[nodiscard]] double rounded_otherwise(sum const& one) const {
        if (is_near(one.rounded * calls_, one.total)) return one.held;
        double const step = std::copysign(keys_[one.key].tick, one.rounded);
        return is_near(one.rounded, step) ? 2 * step : one.rounded - step;
    }

    double put(sum const& one, double value) { return row_->put(one.key, one.label, value); }

    figures read() {
        figures found;
        row_->read_derived(found.readings, found.info);
        return found;
    }

    figures with(double (*value_of)(sum const&)) {
        for (auto& one : sums_) put(one, one.held = value_of(one));
        return read();
    }

    static void note_moves(std::vector<double>& most, figures const& from, figures const& to) {
        for (std::size_t i = 0; i < most.size(); ++i)
            most[i] = std::max(most[i], distance(from.value(i), to.value(i)));
    }

    /// How far each figure moves from `base` as one sum at a time takes another value.
    template <class Other>
    std::vector<double> moved_by(figures const& base, Other other_value) {
        std::vector<double> most(base.readings.size());
        for (auto const& one : sums_) {
            double const other = other_value(one);
            if (other == one.held) continue;
            put(one, other);
            note_moves(most, base, read());
            put(one, one.held);
        }
        return most;
    }

    /// Each figure at the true means, or NaN unless it moves in a straight line about them. It
    /// leaves the row changed.
    std::vector<double> along_lines(figures const& base) {
        auto const numbers = [](figures const& of) {
            std::vector<double> all;
            all.reserve(of.readings.size());
            for (auto const& one : of.readings) all.push_back(number_of(one.value).value_or(nan));
            return all;
        };
        auto const at_base = numbers(base);
        auto at_means = at_base, all_down = at_base;
        auto const require = [&](std::size_t i, double seen, double expected) {
            if (!(std::abs(seen - expected) <= 1e-9 * (std::abs(seen) + std::abs(at_base[i]))))
                at_means[i] = nan;
        };
        for (auto const& one : sums_) {
            double const step = one.held - rounded_otherwise(one);
            if (step == 0) continue;
            put(one, one.held - step);
            auto const down = numbers(read());
            put(one, one.held + std::copysign(step, one.held));
            auto const up = numbers(read());
            put(one, one.held);
            for (std::size_t i = 0; i < at_base.size(); ++i) {
                double const move = down[i] - at_base[i];
                // Nothing is known between 0 and the first step.
                if (step * one.held < 0) require(i, down[i], at_base[i]);
                require(i, up[i], at_base[i] - move);
                at_means[i] += move * (one.held - one.total / calls_) / step;
                all_down[i] += move;
            }
        }
        for (auto const& one : sums_) put(one, rounded_otherwise(one));
        auto const together = numbers(read());
        for (std::size_t i = 0; i < at_base.size(); ++i) require(i, together[i], all_down[i]);
        return at_means;
    }

    /// How far each figure moves with each gauge that may not have been set.
    std::vector<double> moved_by_gauges(figures const& base) {
        std::vector<double> most(base.readings.size());
        for (std::size_t i = 0; i < keys_.size(); ++i) {
            if (!sample_[i].is_untouched) continue;
            row_->put(i, {}, sample_[i].value.nearest + 100);
            note_moves(most, base, read());
            row_->put(i, {}, sample_[i].value.nearest);
        }
        return most;
    }

    stand_in_row* row_;
    std::span<column const> keys_;
    std::span<reading> sample_;
    double calls_;
    std::vector<sum> sums_;
};

} // namespace runsheet::detail
