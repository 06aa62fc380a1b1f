#pragma once
// The regression that a bisection is after, and how much of it another comparison shows.
#include "judge/finding.hpp"
#include "pairs/paired_experiment.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// 0 is none of the whole regression, and 1 is all of it.
struct share_of_whole {
    double centre = 0;
    double low = centre;
    double high = centre;
};

class quarry {
public:
    explicit quarry(finding whole) : whole_{std::move(whole)} {}

    /// A failure comes before any change, and a greater change before a lesser. Null if none is
    /// bad.
    static finding const* worst_of(std::vector<finding> const& findings) {
        auto const rank = [](finding const& row) {
            return std::tuple{has_regressed(row), row.outcome == verdict::newly_failing,
                              row.matters_as == role::main,
                              row.judged ? std::abs(row.judged->middle.change.centre) : 0};
        };
        auto const worst = std::ranges::max_element(findings, {}, rank);
        return worst != findings.end() && has_regressed(*worst) ? &*worst : nullptr;
    }

    [[nodiscard]] finding const& whole() const { return whole_; }
    [[nodiscard]] bool is_failure() const { return whole_.outcome == verdict::newly_failing; }

    /// The row that tells of it. Null if that comparison says nothing of it.
    [[nodiscard]] finding const* row_among(std::vector<finding> const& findings) const {
        finding const* found = nullptr;
        for (auto const& row : findings) {
            bool const tells = is_failure() ? row.judged || row.outcome == verdict::newly_failing
                                            : row.judged && row.key == whole_.key;
            if (tells && (found == nullptr || row.outcome == verdict::newly_failing)) found = &row;
        }
        return found;
    }

    [[nodiscard]] share_of_whole share_in(finding const& row) const {
        if (is_failure() || (row.is_of_layout && !row.is_worrying) || !row.judged || !whole_.judged)
            return {row.outcome == verdict::newly_failing ? 1.0 : 0.0};
        shift const &part = row.judged->middle, &all = whole_.judged->middle;
        bool const are_ratios = part.scale.is_ratio && all.scale.is_ratio;
        // Beside a zero, only differences can be compared.
        double const unit = are_ratios
                                ? all.change.centre
                                : (all.new_value - all.old_value) /
                                      (part.scale.is_ratio ? part.old_value : part.scale.unit);
        double const centre =
            are_ratios ? part.change.centre / unit
                       : (part.new_value - part.old_value) / (all.new_value - all.old_value);
        if (row.is_exact) return {centre};
        double const reach =
            (row.judged->bounds.high - row.judged->bounds.low) / 2 / std::abs(unit);
        return {centre, centre - reach, centre + reach};
    }

    /// Asks for pairs until a share is surely on one side of `line`, or is known closely.
    [[nodiscard]] open_test until_clear_of(double line) const {
        return [this, line](finding const& row) {
            if (is_failure() || row.key != whole_.key || !row.judged || row.is_counted_apart)
                return false;
            share_of_whole const share = share_in(row);
            return share.low < line && share.high > line && share.high - share.low > 0.25;
        };
    }

private:
    finding whole_;
};

} // namespace runsheet::detail::analyzer
