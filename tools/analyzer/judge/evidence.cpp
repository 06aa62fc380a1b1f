#include "judge/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

/// The scale on which a change is a difference.
struct scale {
    bool is_logarithm;
    double unit;

    [[nodiscard]] estimate of(estimate draw) const {
        if (draw.error) *draw.error /= is_logarithm ? draw.centre : unit;
        draw.centre = is_logarithm ? std::log(draw.centre) : draw.centre / unit;
        return draw;
    }

    [[nodiscard]] estimate of(draws const& side, taking part) const {
        if (side.size() == 1) return of(side.front());
        std::vector<double> values;
        for (auto const& draw : side) values.push_back(of(draw).centre);
        return mean_estimate(values, part);
    }
};

scale scale_for(draws const& before, draws const& after, taking part) {
    auto const is_positive = [](estimate const& draw) { return draw.centre > 0; };
    double const unit = std::max(std::abs(typical(before, part)), std::abs(typical(after, part)));
    return {std::ranges::all_of(before, is_positive) && std::ranges::all_of(after, is_positive),
            unit > 0 ? unit : 1};
}

shift unpaired_shift(draws const& before, draws const& after, taking part) {
    scale const on = scale_for(before, after, part);
    // A lone draw could lie anywhere among the other side's draws, and a lone sample among its
    // samples. So it is their scatter that counts, and not the error of their mean.
    auto const depth = [](draws const& side) {
        return side.size() > 1 ? 2 : side.front().error ? 1 : 0;
    };
    auto const summed_up = [&](draws const& side, draws const& other) {
        estimate all = on.of(side, part);
        all.error =
            all.error.value_or(0) * (depth(side) > depth(other) ? std::sqrt(all.freedom + 2) : 1);
        all.freedom = std::max(all.freedom, 1.0);
        return all;
    };
    return {typical(before, part), typical(after, part),
            difference(summed_up(after, before), summed_up(before, after)), on.is_logarithm,
            before.size() > 1 && after.size() > 1};
}

shift paired_shift(draws const& before, draws const& after, taking part) {
    scale const on = scale_for(before, after, part);
    std::vector<double> changes;
    changes.reserve(before.size());
    for (std::size_t i = 0; i < before.size(); ++i)
        changes.push_back(on.of(after.at(i)).centre - on.of(before[i]).centre);
    estimate const change = mean_estimate(changes, part);
    double const old_value = typical(before, part);
    return {old_value,
            on.is_logarithm ? old_value * std::exp(change.centre)
                            : old_value + change.centre * on.unit,
            change, on.is_logarithm, changes.size() > 1};
}

draws plain_mean(draws const& side) {
    double sum = 0;
    for (auto const& draw : side) sum += draw.centre;
    return {{sum / static_cast<double>(side.size())}};
}

} // namespace

evidence evidence_of(level const& before, level const& after, pairing how) {
    auto* const shift_of = how == pairing::by_position ? paired_shift : unpaired_shift;
    evidence found{.middle = shift_of(before.middles, after.middles, taking::middle),
                   .calls = std::min(before.calls, after.calls)};
    bool const has_means =
        before.means.size() == before.middles.size() && after.means.size() == after.middles.size();
    if (has_means) found.mean = shift_of(before.means, after.means, taking::all);
    found.is_tail = before.tail && after.tail;
    auto const overall = [&](level const& side) {
        return found.is_tail ? draws{{side.tail.value_or(0)}}
                             : plain_mean(has_means ? side.means : side.middles);
    };
    found.overall = unpaired_shift(overall(before), overall(after), taking::all);
    if (how == pairing::none && !before.slowness.empty() && !after.slowness.empty()) {
        found.drift = difference(mean_estimate(after.slowness, taking::middle),
                                 mean_estimate(before.slowness, taking::middle));
    }
    return found;
}

} // namespace runsheet::detail::analyzer
