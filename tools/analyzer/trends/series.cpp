#include "trends/series.hpp"

#include "trends/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

/// More runs of one level would add little, and are further from the change.
constexpr std::size_t most_runs = 30;

/// A time that a comparison would find inconclusive, and not only for the width of its interval.
bool looks_much_worse(finding const& found) {
    if (!found.is_worrying || !found.judged || found.matters_as != role::main) return false;
    change_range const looks = found.judged->looks;
    return (found.better == direction::higher ? -looks.low : looks.high) >=
           found.judged->middle.scale.size_of(large_change);
}

class series_search {
public:
    std::vector<series_change> changes;

    series_search(std::span<series_point const> all, std::string const& id,
                  wanted_figure const& wanted, gate_options const& options)
        : all_{all}, id_{&id}, wanted_{&wanted}, options_{&options} {
        for (std::size_t i = 0; i < all.size(); ++i) {
            auto const value = all[i].figure->value();
            if (!value) continue;
            places_.push_back(i);
            figures_.push_back(*value);
        }
        scale_ = {std::ranges::min(figures_) > 0,
                  std::max({-std::ranges::min(figures_), std::ranges::max(figures_), 1e-300})};
    }

    /// A change of work or of an exact figure is a change at once. Noise is searched between those.
    void search() {
        std::size_t begin = 0;
        for (std::size_t at = 1; at <= places_.size(); ++at) {
            auto sure = at == places_.size() ? std::nullopt : sure_change(at);
            if (!sure && at != places_.size()) continue;
            search_noisy(begin, at);
            if (sure) add(*std::move(sure), at, at, 0.0);
            begin = at;
        }
    }

    /// A loss is a change if it lasts for two runs, or up to the end. Returns how many are left.
    std::size_t find_losses() {
        std::size_t left = 0;
        for (std::size_t i = 0; i < places_.size(); ++i) {
            std::size_t const whole = places_[i], first = whole + 1;
            std::size_t const end = i + 1 < places_.size() ? places_[i + 1] : all_.size();
            bool const lasts = end - first > (end == all_.size() ? 0 : 1);
            auto lost = lasts ? loss_at(whole, end - 1) : std::nullopt;
            left += lost ? 0 : end - first;
            if (!lost) continue;
            changes.push_back({*lost, whole, first, first});
            if (end != all_.size())
                changes.push_back(
                    {{.id = *id_, .outcome = verdict::fixed, .key = lost->key}, end - 1, end, end});
        }
        return left;
    }

private:
    [[nodiscard]] series_point const& point(std::size_t at) const { return all_[places_[at]]; }

    void add(finding found, std::size_t first, std::size_t last, std::optional<double> risk) {
        changes.push_back({std::move(found), places_[first == last ? first - 1 : first],
                           places_[first], places_[last], risk});
    }

    [[nodiscard]] std::optional<finding> loss_at(std::size_t whole, std::size_t lost) const {
        auto const& [origin, figure] = all_[lost];
        if (!origin->failure.empty()) return finding{*id_, verdict::newly_failing, origin->failure};
        auto found = examine(*id_, *wanted_, {{*all_[whole].figure}, all_[whole].origin->context},
                             {{*figure}, origin->context}, *options_);
        return found && found->outcome == verdict::newly_failing ? found : std::nullopt;
    }

    [[nodiscard]] side_levels side_of(std::size_t begin, std::size_t end) const {
        side_levels side;
        for (; begin < end; ++begin) side.add(*point(begin).figure, *point(begin).origin->context);
        return side;
    }

    /// The runs from `cut` on against those before it. `least` replaces the smallest change.
    [[nodiscard]] finding across(std::size_t begin, std::size_t cut, std::size_t end, double risk,
                                 std::optional<double> least = {}) const {
        finding found =
            examine(*id_, *wanted_, side_of(cut - std::min(cut - begin, most_runs), cut),
                    side_of(cut, std::min(end, cut + most_runs)), *options_)
                .value_or(finding{*id_, verdict::unchanged});
        if (found.open && least) found.open->rules.least = *least;
        decide(found, risk);
        return found;
    }

    [[nodiscard]] std::optional<finding> sure_change(std::size_t at) const {
        auto const &before = point(at - 1), &after = point(at);
        if (auto const change = change_in_work(before.origin->work, after.origin->work);
            !change.empty()) {
            if (wanted_->matters_as != role::main) return finding{*id_, verdict::unchanged};
            return finding{.id = *id_,
                           .outcome = verdict::not_comparable,
                           .note = change,
                           .key = wanted_->name};
        }
        bool const repeats = (before.figure->is_steady() && after.figure->is_steady()) ||
                             has(after.figure->key->traits, trait::repeats_closely);
        if (!repeats || figures_[at - 1] == figures_[at]) return std::nullopt;
        finding found =
            across(at - 1, at, at + 1, options_->risk / static_cast<double>(places_.size() - 1));
        return has_moved(found) ? std::optional{std::move(found)} : std::nullopt;
    }

    /// No later run bears the latest out yet, so it is compared with those before it. So is every
    /// run of a series that is too short to cut.
    void search_noisy(std::size_t begin, std::size_t end) {
        std::vector<double> values;
        for (std::size_t at = begin; at < end; ++at)
            values.push_back(scale_.place_of(figures_[at]));
        if (std::ranges::min(values) == std::ranges::max(values)) return;
        level const& last = *point(end - 1).figure;
        double const least = has(last.key->traits, trait::repeats_closely)
                                 ? options_->min_count_change
                             : last.is_count && last.is_steady() ? 0
                                                                 : options_->min_change;
        auto const proposals = find_change_points(values, std::log1p(least), options_->risk);
        std::size_t settled = begin; // Where the last level begins.
        bool const is_creeping = !proposals.empty() && proposals.back().is_creep;
        if (!proposals.empty()) {
            auto const& final = proposals.back();
            settled += is_creeping ? final.end - std::min(fewest_values, final.end - final.first)
                                   : final.first;
        }
        double const risk = options_->risk / static_cast<double>(values.size() - 1);
        std::size_t level_end = values.size();
        for (std::size_t at = values.size() < fewest_values ? begin + 1 : end - 1; at < end; ++at) {
            if (at == settled) continue;
            finding found = across(settled, at, at + 1, risk);
            bool const is_latest = at + 1 == places_.size();
            bool const is_open = is_latest && !is_creeping && looks_much_worse(found);
            if (!has_moved(found) && !has_regressed(found) && !is_open) continue;
            if (is_latest) found.add_note("only the latest run shows it so far");
            add(std::move(found), at, at, std::nullopt);
            settled = at;
            level_end = at - begin;
        }
        for (auto proposed : proposals) {
            if (!proposed.is_creep) proposed.end = std::min(proposed.end, level_end);
            add_proposed(proposed, begin);
        }
    }

    /// A creep is judged by its two halves. The proposal has already passed the smallest change.
    void add_proposed(change_point const& proposed, std::size_t offset) {
        std::size_t const begin = offset + proposed.earlier, first = offset + proposed.first,
                          end = offset + proposed.end;
        std::size_t const cut = proposed.is_creep ? (first + end) / 2 : first;
        finding found = across(begin, cut, end, options_->risk,
                               proposed.is_creep ? std::optional{0.0} : std::nullopt);
        if (found.outcome == verdict::unchanged) return;
        if (found.outcome == verdict::unsure) {
            if (auto alike = at_like_speed(found, begin, cut, end)) found = *std::move(alike);
        }
        if (proposed.is_creep) {
            found.old_value = end_of_line(first, first + 1, proposed.old_level);
            found.new_value = end_of_line(end - 1, end - 2, proposed.new_level);
        }
        add(std::move(found), first, proposed.is_creep ? end - 1 : first, proposed.risk);
    }

    /// The run's own figure, unless both the line and the two runs beside it say that it strayed.
    [[nodiscard]] double end_of_line(std::size_t at, std::size_t beside, double fitted) const {
        std::size_t const further = std::min(2 * beside - at, figures_.size() - 1);
        return median({figures_[at], 2 * figures_[beside] - figures_[further],
                       scale_.is_ratio ? std::exp(fitted) : fitted * scale_.unit})
            .value_or(0);
    }

    /// The draws that say how fast the machine was, from the quickest to the slowest.
    [[nodiscard]] draws by_slowness(std::size_t begin, std::size_t end) const {
        draws all;
        for (; begin < end; ++begin) {
            for (auto const& one : point(begin).figure->each) {
                if (one.slowness) all.push_back({.value = one.value, .slowness = one.slowness});
            }
        }
        std::ranges::sort(all, {}, &draw::slowness);
        return all;
    }

    /// Pairs of processes for which the machine was equally fast, to 2%, can bear the change out.
    /// They must show half of it, and clearly more than the least that counts.
    [[nodiscard]] std::optional<finding> at_like_speed(finding const& unsure, std::size_t begin,
                                                       std::size_t cut, std::size_t end) const {
        // The reference workload does not feel where the CPUs are.
        if (unsure.judged && unsure.judged->parting != 0) return std::nullopt;
        draws const earlier = by_slowness(begin, cut), later = by_slowness(cut, end);
        double const change = std::log(ratio_of(unsure).value_or(1));
        question asked{
            {},
            {},
            {.least = std::max(std::expm1(std::abs(change) / 2), 2 * options_->min_change)}};
        for (auto one = earlier.begin(), other = later.begin();
             one != earlier.end() && other != later.end();) {
            if (double const gap = *other->slowness - *one->slowness; std::abs(gap) > 0.02) {
                ++(gap > 0 ? one : other);
                continue;
            }
            auto const turn = std::ssize(asked.before) + 1;
            asked.before.push_back({.value = one++->value, .turn = turn});
            asked.after.push_back({.value = other++->value, .turn = turn});
        }
        // A few would be those whose reference time was off by chance.
        if (asked.before.size() <
            std::max(fewest_values, std::min(earlier.size(), later.size()) / 5))
            return std::nullopt;
        finding found = unsure;
        found.note = "by the rounds in which the machine was equally fast";
        found.open = std::move(asked);
        decide(found, options_->risk / static_cast<double>(places_.size()));
        bool const agrees = has_moved(found) && found.judged->middle.change.centre * change > 0;
        return agrees ? std::optional{std::move(found)} : std::nullopt;
    }

    std::span<series_point const> all_;
    std::string const* id_;
    wanted_figure const* wanted_;
    gate_options const* options_;
    std::vector<std::size_t> places_; ///< Of the points that have a figure.
    std::vector<double> figures_;
    change_scale scale_;
};

} // namespace

std::vector<series_change> changes_in(std::span<series_point const> points, std::string const& id,
                                      wanted_figure const& wanted, gate_options const& options,
                                      std::size_t& lost) {
    series_search found{points, id, wanted, options};
    found.search();
    lost += found.find_losses();
    std::erase_if(found.changes, [](series_change const& change) {
        return change.found.outcome == verdict::unchanged;
    });
    std::ranges::sort(found.changes, {}, [](series_change const& change) {
        return std::tuple{change.first, change.last, change.before};
    });
    return std::move(found.changes);
}

} // namespace runsheet::detail::analyzer
