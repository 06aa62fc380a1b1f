// The series is cut where that lowers a capped squared error by more than a penalty: Fearnhead and
// Rigaill, "Changepoint detection in the presence of outliers", JASA 2019. The cap makes one bad
// value cheaper to ignore than to cut out. Pieces that one line fits better are then joined, and
// each change that is left has to pass a t test.
#include "trends/change_points.hpp"

#include "model/statistics.hpp"

#include <runsheet/judge/estimate.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

/// Some values in a row, and the line through them.
struct piece {
    std::size_t begin;
    std::size_t end;
    double start = 0;
    double slope = 0;

    [[nodiscard]] std::size_t size() const { return end - begin; }
    [[nodiscard]] double at(std::size_t index) const {
        return start + slope * static_cast<double>(index - begin);
    }
};

double quantile_of(std::vector<double> values, double share) {
    auto const place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, place);
    return *place;
}

/// Without the least and the greatest fifth, however few they are.
double trimmed_mean(std::vector<double> values) {
    std::ranges::sort(values);
    std::size_t const cut = values.size() / 5;
    return mean_of(std::span{values}.subspan(cut, values.size() - 2 * cut));
}

/// Cuts one series into pieces of constant level or slope.
class segmentation {
public:
    segmentation(std::span<double const> values, double least, double risk)
        : values_{values}, least_{least}, risk_{risk},
          noise_{std::max({usual_noise(), least / 8, 1e-9})},
          penalty_{std::clamp(3 * std::log(static_cast<double>(values.size())), 1.2 * cap * cap,
                              1.6 * cap * cap)} {
        cut();
        cut_out_strays();
        join_creeps();
        while (drop_weakest()) {
        }
        settle_cuts();
    }

    /// Changes in a row that are each too small count as one creep, if they add up to enough.
    [[nodiscard]] std::vector<change_point> changes() const {
        std::vector<change_point> found;
        std::optional<change_point> sum;
        auto const is_large = [&](change_point const& change) {
            return std::abs(change.new_level - change.old_level) > std::max(least_, 1e-12);
        };
        auto const end_sum = [&] {
            if (sum && is_large(*sum)) found.push_back(*sum);
            sum.reset();
        };
        for (auto const& change : candidates()) {
            if (change.risk > risk_) continue;
            if (is_large(change)) {
                end_sum();
                found.push_back(change);
            } else if (!sum) {
                sum = change;
            } else {
                sum = {sum->earlier,
                       sum->first,
                       change.is_creep ? change.end : change.first + 1,
                       true,
                       sum->old_level,
                       change.new_level,
                       std::max(sum->risk, change.risk)};
            }
        }
        end_sum();
        return found;
    }

private:
    /// In units of the noise. A value that lies further off costs no more.
    static constexpr double cap = 3;

    /// A standard deviation, from the differences of neighbours, which few steps disturb.
    [[nodiscard]] double usual_noise() const {
        std::vector<double> gaps;
        for (std::size_t i = 1; i < values_.size(); ++i)
            gaps.push_back(std::abs(values_[i] - values_[i - 1]));
        return quantile_of(gaps, 0.7) / 1.466; // What that is for a normal distribution.
    }

    [[nodiscard]] double clipped(double error) const {
        return std::clamp(error / noise_, -cap, cap);
    }

    [[nodiscard]] double loss(piece const& of) const {
        double sum = of.slope == 0 ? 0 : penalty_;
        for (std::size_t i = of.begin; i < of.end; ++i)
            sum += std::pow(clipped(values_[i] - of.at(i)), 2);
        return sum;
    }

    /// The slope is Theil's: the median of those between values half the piece apart.
    [[nodiscard]] piece fit(std::size_t begin, std::size_t end, bool sloped) const {
        piece line{begin, end};
        std::vector<double> parts;
        std::size_t const half = (line.size() + 1) / 2;
        for (std::size_t i = begin; sloped && i + half < end; ++i)
            parts.push_back((values_[i + half] - values_[i]) / static_cast<double>(half));
        if (!parts.empty()) line.slope = trimmed_mean(std::exchange(parts, {}));
        for (std::size_t i = begin; i < end; ++i) parts.push_back(values_[i] - line.at(i));
        line.start = trimmed_mean(std::move(parts));
        return line;
    }

    /// The best cuts, by dynamic programming over levels half the noise apart.
    void cut() {
        struct level {
            double value, cost = 0;
            std::size_t begin = 0; ///< Of the last piece, on the cheapest way to end at this level.
        };
        std::vector<level> levels;
        std::vector<double> sorted{values_.begin(), values_.end()};
        std::ranges::sort(sorted);
        for (double const value : sorted) {
            if (levels.empty() || value > levels.back().value + noise_ / 2)
                levels.push_back({value});
        }
        std::vector<std::size_t> begins;
        double cheapest = 0;
        for (double const value : values_) {
            for (auto& way : levels) {
                if (cheapest + penalty_ < way.cost)
                    way = {way.value, cheapest + penalty_, begins.size()};
                way.cost += std::pow(clipped(value - way.value), 2);
            }
            level const& best = *std::ranges::min_element(levels, {}, &level::cost);
            cheapest = best.cost;
            begins.push_back(best.begin);
        }
        for (std::size_t end = values_.size(); end != 0; end = begins[end - 1])
            pieces_.push_back(fit(begins[end - 1], end, false));
        std::ranges::reverse(pieces_);
    }

    /// Values that scatter around a new level fit no one level, and would all pass for bad nights.
    /// So four in a row beyond the cap on one side, or three at the end, make a piece.
    void cut_out_strays() {
        std::vector<std::size_t> begins;
        for (auto const& whole : pieces_) {
            begins.push_back(whole.begin);
            auto const side = [&](std::size_t i) {
                return std::trunc(clipped(values_[i] - whole.start) / cap);
            };
            for (std::size_t first = whole.begin, end = first; first < whole.end; first = end) {
                while (end < whole.end && side(end) == side(first)) ++end;
                if (side(first) == 0 || end - first < (end == values_.size() ? 3U : 4U)) continue;
                if (first != begins.back()) begins.push_back(first);
                if (end != whole.end) begins.push_back(end);
            }
        }
        begins.push_back(values_.size());
        pieces_.clear();
        for (std::size_t i = 1; i < begins.size(); ++i)
            pieces_.push_back(fit(begins[i - 1], begins[i], false));
    }

    /// The cheapest way to cover the pieces with lines, where a slope costs what a cut does. A line
    /// starts at one of the last few pieces, or where the line before it did.
    void join_creeps() {
        struct cover {
            double cost;
            std::size_t first; ///< Of the pieces that its last line covers.
            piece line;
        };
        std::vector<cover> best;
        for (std::size_t last = 0; last < pieces_.size(); ++last) {
            auto const cover_from = [&](std::size_t first, piece const& line) {
                return cover{(first == 0 ? 0 : best[first - 1].cost + penalty_) + loss(line), first,
                             line};
            };
            cover cheapest = cover_from(last, pieces_[last]);
            for (std::size_t first = 0; first <= last; ++first) {
                if (first + 8 < last && first != best.back().first) continue;
                piece const line = fit(pieces_[first].begin, pieces_[last].end, true);
                if (line.size() >= fewest_values)
                    cheapest =
                        std::ranges::min(cheapest, cover_from(first, line), {}, &cover::cost);
            }
            best.push_back(cheapest);
        }
        pieces_.clear();
        for (std::size_t end = best.size(); end != 0; end = best[end - 1].first)
            pieces_.insert(pieces_.begin(), best[end - 1].line);
    }

    /// The noise of a mean of n values is this over the root of n. Noise that lingers from one
    /// value to the next makes it greater.
    [[nodiscard]] double lasting_noise() const {
        double squares = 0;
        double products = 0;
        double previous = 0;
        for (auto const& line : pieces_) {
            for (std::size_t i = line.begin; i < line.end; ++i) {
                double const error = clipped(values_[i] - line.at(i));
                squares += error * error;
                products += error * std::exchange(previous, error);
            }
        }
        if (squares == 0) return 0;
        double const correlation = std::clamp(products / squares, 0.0, 0.9);
        return noise_ * std::sqrt(squares / freedom() * (1 + correlation) / (1 - correlation));
    }

    [[nodiscard]] double freedom() const {
        return static_cast<double>(std::max<std::size_t>(values_.size() - pieces_.size(), 1));
    }

    [[nodiscard]] std::vector<change_point> candidates() const {
        double const noise = lasting_noise();
        auto const places = static_cast<double>(values_.size());
        auto const risk_of = [&](double change, double variance) {
            return std::min(
                1.0, places * risk_by_chance({change, noise * std::sqrt(variance), freedom()}));
        };
        auto const variance_at_end = [](piece const& line) {
            return (line.slope == 0 ? 1 : 4) / static_cast<double>(line.size());
        };
        std::vector<change_point> all;
        for (std::size_t i = 0; i < pieces_.size(); ++i) {
            piece const& line = pieces_[i];
            if (i != 0) {
                piece const& before = pieces_[i - 1];
                double const from = before.at(before.end - 1);
                // Of a line with a slope, only the nearest values are at the step's level.
                all.push_back({before.slope == 0 ? before.begin : before.end - 2, line.begin,
                               line.slope == 0 ? line.end : line.begin + 2, false, from, line.start,
                               risk_of(line.start - from - line.slope,
                                       variance_at_end(before) + variance_at_end(line))});
            }
            if (line.slope == 0) continue;
            double const to = line.at(line.end - 1);
            all.push_back({line.begin, line.begin, line.end, true, line.start, to,
                           risk_of(to - line.start, 12 / static_cast<double>(line.size()))});
        }
        return all;
    }

    /// A stray value beside a cut costs the same on either side of it. It goes to the nearer level.
    void settle_cuts() {
        for (std::size_t i = 1; i < pieces_.size(); ++i) {
            piece &earlier = pieces_[i - 1], &later = pieces_[i];
            if (earlier.slope != 0 || later.slope != 0) continue;
            auto const is_later = [&](std::size_t at) {
                return std::abs(values_[at] - later.start) < std::abs(values_[at] - earlier.start);
            };
            while (later.size() > 1 && !is_later(later.begin)) earlier.end = ++later.begin;
            while (earlier.size() > 1 && is_later(earlier.end - 1)) later.begin = --earlier.end;
        }
    }

    /// Makes one piece of the two around the least sure step, unless that is sure enough. The steps
    /// beside it are then tested on more values.
    bool drop_weakest() {
        auto steps = candidates();
        std::erase_if(steps, [&](change_point const& found) {
            return found.is_creep || found.risk <= risk_;
        });
        // A creep may begin and end with no step.
        auto const after = [&](change_point const& step) {
            return std::ranges::find(pieces_, step.first, &piece::begin);
        };
        std::erase_if(steps, [&](change_point const& step) {
            return after(step)->slope != 0 || std::prev(after(step))->slope != 0;
        });
        if (steps.empty()) return false;
        auto const later = after(std::ranges::max(steps, {}, &change_point::risk));
        piece& earlier = *std::prev(later);
        earlier = fit(earlier.begin, later->end, false);
        pieces_.erase(later);
        return true;
    }

    std::span<double const> values_;
    double least_;
    double risk_;
    double noise_;
    double penalty_;
    std::vector<piece> pieces_;
};

} // namespace

std::vector<change_point> find_change_points(std::span<double const> values, double least,
                                             double risk) {
    if (values.size() < fewest_values) return {};
    return segmentation{values, least, risk}.changes();
}

} // namespace runsheet::detail::analyzer
