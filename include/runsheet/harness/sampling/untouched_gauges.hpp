#pragma once
// A declared gauge that ends a sample as it began was set to that value if the body sets it in
// every call, and is otherwise null. Calls in which it begins with another value tell which.
#include <runsheet/measure/totals/sample_row.hpp>
#include <runsheet/results/breaches.hpp>
#include <runsheet/results/series.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// The readings of such gauges.
class untouched_gauges {
public:
    /// Call it before `taken` is stored, as the first call or as the next sample.
    void note(series& key, reading const& taken, bool is_first_call) {
        std::size_t const sample = is_first_call ? first_call : key.values.size();
        if (taken.is_untouched) { // NOLINT(bugprone-branch-clone): the values differ
            places_.push_back({&key, sample, taken.value.nearest, true});
        } else if (taken.held_at_first && !is_first_call &&
                   breach_of(key.describes, *taken.held_at_first, 1)) {
            places_.push_back({&key, sample, *taken.held_at_first, false});
        }
    }

    [[nodiscard]] bool any() const { return !places_.empty(); }

    /// For those of the body's keys that are such gauges. The body may read a mark, so it is as
    /// near as can be to what the body leaves there itself. That of a float is below, so that
    /// `std::max` replaces it.
    [[nodiscard]] std::vector<gauge_mark> marks(std::span<column const> of_body) const {
        std::vector<gauge_mark> all;
        for (std::size_t i = 0; i < of_body.size(); ++i) {
            auto const found = std::ranges::find_if(
                places_, [&](place const& at) { return at.key->describes.key == of_body[i].key; });
            if (found == places_.end()) continue;
            double greatest = found->start;
            for (double const seen : found->key->numbers()) greatest = std::max(greatest, seen);
            double const below = found->start - std::max<double>(1e-6 * std::abs(found->start),
                                                                 std::numeric_limits<float>::min());
            all.push_back({i, of_body[i].tick != 0 ? greatest + of_body[i].tick : below});
        }
        return all;
    }

    /// For a key that a call left at its mark. The body's derived keys, among `all`, may read it.
    void make_null(series const& gauge, std::span<series> all) {
        for (auto const& at : places_) {
            if (at.key != &gauge || !at.is_whole_sample) continue;
            for (auto& key : all) {
                if (&key != &gauge && (!key.describes.is_derived || key.from != origin::body))
                    continue;
                (at.sample == first_call ? *key.first_call : key.values[at.sample]) = {};
                if (at.sample < key.call_spans.size()) key.call_spans[at.sample].reset();
                key.why_missing = &key == &gauge ? unset_by_body : beside_unset_gauge;
            }
        }
        std::erase_if(places_, [&](place const& at) { return at.key == &gauge; });
    }

    /// The calls have set those that are left, and so their limits hold for that value too.
    void hold_to_limits() {
        for (auto const& at : std::exchange(places_, {})) {
            if (at.is_whole_sample) continue;
            call_span& span = *at.key->call_spans[at.sample];
            span = {std::min(span.least, at.start), std::max(span.most, at.start)};
        }
    }

private:
    struct place {
        series* key;
        std::size_t sample;
        double start;
        bool is_whole_sample; ///< Or else only its first calls.
    };
    static constexpr std::size_t first_call = ~std::size_t{};

    std::vector<place> places_;
};

} // namespace runsheet::detail
