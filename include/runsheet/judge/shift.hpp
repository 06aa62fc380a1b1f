#pragma once

// How a figure moved from one side's draws to the other's, and how far noise could have moved it.

#include <runsheet/judge/estimate.hpp>
#include <runsheet/results/draws.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

namespace runsheet::detail {

/// On this scale a change is a difference: that of logarithms, or where a value is zero or below,
/// a share of the greater figure.
struct change_scale {
    bool is_ratio = true;
    double unit = 1;

    static change_scale between(double one, double other, bool are_positive) {
        double const greater = std::max(std::abs(one), std::abs(other));
        return {are_positive && one > 0 && other > 0, greater > 0 ? greater : 1};
    }

    [[nodiscard]] double place_of(double value) const {
        return is_ratio ? std::log(value) : value / unit;
    }

    /// A rise by that share of the old value.
    [[nodiscard]] double size_of(double share) const {
        return is_ratio ? std::log1p(share) : share / (1 + share);
    }
};

/// Draws with equal turns are paired, if that makes two pairs. Both sides have draws.
class shift {
public:
    double old_value;
    double new_value;
    change_scale scale;
    estimate change;
    std::size_t pairs = 0;

    [[gnu::noinline]] shift(draws const& before, draws const& after) {
        auto const older = values_of(before), newer = values_of(after);
        old_value = middle_of(older);
        new_value = middle_of(newer);
        scale = change_scale::between(old_value, new_value,
                                      std::ranges::min(older) > 0 && std::ranges::min(newer) > 0);
        if (auto const changes = changes_by_turn(before, after); changes.size() > 1) {
            pairs = changes.size();
            draws_ = static_cast<double>(pairs);
            change = middle_estimate(changes);
            new_value = scale.is_ratio ? old_value * std::exp(change.centre)
                                       : old_value + change.centre * scale.unit;
            return;
        }
        has_lone_side_ = before.size() == 1 || after.size() == 1;
        draws_ =
            2 / (1 / static_cast<double>(older.size()) + 1 / static_cast<double>(newer.size()));
        change = between(middle_over(before, false), middle_over(after, false));
        if (before.size() + after.size() == 2)
            change.error = std::hypot(error_within(before[0]), error_within(after[0]));
        // The rounds of one run share more than those of two do.
        estimate const by_run = between(middle_over(before, true), middle_over(after, true));
        if (by_run.error > change.error)
            change = {change.centre, by_run.error, std::max(by_run.freedom, enough_freedom)};
    }

    /// With one process on a side, nothing shows how far its processes differ.
    [[nodiscard]] bool has_lone_side() const { return has_lone_side_; }

    /// Half the width of the interval. A few draws say so little of their scatter that Student's
    /// would be wider than what is `assumed` of one, so that bounds it, unless they scatter more.
    [[nodiscard]] double noise(double risk, double assumed) const {
        estimate trusted = change;
        trusted.freedom = std::max(change.freedom, enough_freedom);
        double const by_assumption = scale.size_of(assumed) / std::sqrt(draws_);
        double const by_scatter = margin(trusted, risk).value_or(0);
        if (has_lone_side_) return std::hypot(by_assumption, by_scatter);
        return std::min(margin(change, risk).value_or(0), std::max(by_assumption, by_scatter));
    }

private:
    static constexpr double enough_freedom = 8;

    [[nodiscard]] std::vector<double> changes_by_turn(draws const& before,
                                                      draws const& after) const {
        std::vector<double> changes;
        auto other = before.begin();
        for (auto const& own : after) {
            while (other != before.end() && other->turn < own.turn) ++other;
            if (other != before.end() && other->turn == own.turn && own.turn != 0)
                changes.push_back(scale.place_of(own.value) - scale.place_of(other++->value));
        }
        return changes;
    }

    [[nodiscard]] double error_within(draw const& only) const {
        return only.error / (scale.is_ratio ? only.value : scale.unit);
    }

    [[nodiscard]] estimate middle_over(draws const& side, bool by_run) const {
        std::vector<double> places, of_run;
        for (std::size_t i = 0; i < side.size(); ++i) {
            of_run.push_back(scale.place_of(side[i].value));
            if (by_run && i + 1 < side.size() && side[i + 1].run == side[i].run) continue;
            places.push_back(middle_estimate(of_run).centre);
            of_run.clear();
        }
        return middle_estimate(places);
    }

    /// A lone value could lie anywhere among those of the other side.
    static estimate between(estimate before, estimate after) {
        if (before.error.has_value() == after.error.has_value()) return difference(after, before);
        estimate const& many = before.error ? before : after;
        return {after.centre - before.centre, many.error.value_or(0) * std::sqrt(many.freedom + 2),
                many.freedom};
    }

    double draws_ = 1; ///< The harmonic mean of the two sides' numbers.
    bool has_lone_side_ = false;
};

} // namespace runsheet::detail
