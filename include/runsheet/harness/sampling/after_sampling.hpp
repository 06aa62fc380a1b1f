#pragma once

// What a round adds to its samples, and what it requires of them.

#include <runsheet/cuda/driver/devices.hpp>
#include <runsheet/harness/requests.hpp>
#include <runsheet/harness/sampling/rates.hpp>
#include <runsheet/harness/sampling/round_record.hpp>

#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

namespace runsheet::detail {

/// A benchmark whose clock stood still has no time, and must not pass for a fast one.
inline void require_clock(result const& round) {
    if (round.timed_by == total_wall_key) return;
    metric const& clock = *clock_of(round);
    std::vector<double> times;
    for (std::size_t sample = 0; sample < clock.numbers.size(); ++sample) {
        if (auto const time = clock_reading(round, clock, sample)) times.push_back(*time);
    }
    if (median(times) > 0) return;
    fail<std::runtime_error>({"the benchmark is timed by ", clock.key,
                              !times.empty()              ? ", which was 0 in most samples"
                              : clock.why_missing.empty() ? ", which was incomplete in every sample"
                                                          : ", which has no value: ",
                              times.empty() ? clock.why_missing : ""});
}

/// What `state.report` gave is one sample of one iteration.
inline void add_reported(round_record& round, requests const& asked) {
    for (std::size_t i = 0; i < asked.reported_keys.size(); ++i) {
        auto const& [described, from] = asked.reported_keys[i];
        std::size_t const position = round.add(described, pass::reported, from);
        round.keep(position, asked.reported.all[i]);
        metric& key = round.taken.metrics[position];
        for (auto const& part : asked.reported.all[i].buckets) key.pool.add(part);
        asked.reported.pass_reason_to(key);
        if (i == 0) add_samples(round.taken.passes, key.pass, {1, 1, false});
    }
}

/// Under a GPU's clock, bytes are held to its memory's bandwidth, unless the benchmark gives a
/// peak.
inline void add_rates(round_record& round, requests const& asked, bool clock_is_gpu) {
    std::size_t const first = round.taken.metrics.size();
    add_member_rates(round);
    if (auto const items = asked.items_per_iteration)
        add_throughput(round, "items_per_s", "items/s", items);
    if (auto const size = asked.bytes_per_iteration)
        add_throughput(round, "bytes_per_s", "bytes/s", size);
    rate_keys const rates{first, round.taken.metrics.size()};
    for (auto const& [key, peak] : asked.peak_rates)
        add_share_of_peak(round.taken, rates, key, peak.value_or(0));
    if (!clock_is_gpu || !asked.bytes_per_iteration ||
        round.taken.find("bytes_of_peak_percent") != nullptr)
        return;
    if (auto const peak = peak_bandwidth()) {
        add_share_of_peak(round.taken, rates, "bytes_per_s", *peak);
    } else {
        round.taken.warn(
            "the GPU does not say its memory's bandwidth; give it with state.peak_rate");
    }
}

} // namespace runsheet::detail
