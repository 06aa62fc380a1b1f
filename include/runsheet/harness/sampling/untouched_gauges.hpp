#pragma once

// A declared gauge that ends a sample as it began was set to that value if the body sets it in
// every call, and is otherwise null. Calls in which it begins with another value tell which.

#include <runsheet/harness/sampling/round_record.hpp>
#include <runsheet/measure/totals/sample_row.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// The readings of such gauges. A key is given by its position in the round.
class untouched_gauges {
public:
    explicit untouched_gauges(round_record& round) : round_{&round} {}

    /// Call it before `taken` is stored, as the first call or as the next sample.
    void note(std::size_t key, reading const& taken, bool is_first_call) {
        std::size_t const sample = is_first_call ? first_call : metrics()[key].numbers.size();
        if (taken.is_untouched) { // NOLINT(bugprone-branch-clone): the values differ
            places_.push_back({key, sample, number_of(taken.value).value_or(0), true});
        } else if (taken.held_at_first && !is_first_call &&
                   breach_of(round_->about(key), *taken.held_at_first, 1)) {
            places_.push_back({key, sample, *taken.held_at_first, false});
        }
    }

    [[nodiscard]] bool any() const { return !places_.empty(); }

    /// For such gauges of the body, whose keys begin at `first_of_body`. The body may read a mark,
    /// so it is as near as can be to what the body leaves there itself. That of a float is below,
    /// so that `std::max` replaces it.
    [[nodiscard]] std::vector<gauge_mark> marks(std::size_t first_of_body) const {
        std::vector<gauge_mark> all;
        for (auto const& at : places_) {
            if (std::ranges::count(all, at.key - first_of_body, &gauge_mark::key) != 0) continue;
            double greatest = at.start;
            for (double const seen : metrics()[at.key].known()) greatest = std::max(greatest, seen);
            double const below = at.start - std::max<double>(1e-6 * std::abs(at.start),
                                                             std::numeric_limits<float>::min());
            double const tick = round_->about(at.key).tick;
            all.push_back({at.key - first_of_body, tick != 0 ? greatest + tick : below});
        }
        return all;
    }

    /// For a key that a call left at its mark. The body's derived keys may read it.
    void make_null(std::size_t gauge) {
        for (auto const& at : places_) {
            for (std::size_t i = 0; at.key == gauge && at.is_whole_sample && i < metrics().size();
                 ++i) {
                metric& key = metrics()[i];
                if (i != gauge && (!round_->about(i).is_derived || key.from != origin::body))
                    continue;
                at.sample == first_call ? void(key.first = {}) : key.make_null(at.sample);
                if (auto* const span = round_->limits.span_of(i, at.sample)) span->reset();
                key.why_missing = i == gauge ? unset_by_body : beside_unset_gauge;
            }
        }
        std::erase_if(places_, [&](place const& at) { return at.key == gauge; });
    }

    /// The calls have set those that are left, and so their limits hold for that value too.
    void hold_to_limits() {
        for (auto const& at : std::exchange(places_, {})) {
            auto* const span =
                at.is_whole_sample ? nullptr : round_->limits.span_of(at.key, at.sample);
            if (span != nullptr && *span)
                **span = {std::min((*span)->least, at.start), std::max((*span)->most, at.start)};
        }
    }

private:
    struct place {
        std::size_t key;
        std::size_t sample;
        double start;
        bool is_whole_sample; ///< Or else only its first calls.
    };

    static constexpr std::size_t first_call = ~std::size_t{};

    [[nodiscard]] std::vector<metric>& metrics() const { return round_->taken.metrics; }

    round_record* round_;
    std::vector<place> places_;
};

} // namespace runsheet::detail
