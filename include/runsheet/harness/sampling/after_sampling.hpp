#pragma once
// What a round adds to its samples, and what it requires of them.
#include <runsheet/cuda/driver/devices.hpp>
#include <runsheet/harness/sampling/rates.hpp>
#include <runsheet/results/breaches.hpp>
#include <runsheet/results/sample_set.hpp>
#include <runsheet/suite/state.hpp>

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace runsheet::detail {

/// A benchmark whose clock stood still has no time, and must not pass for a fast one.
inline void require_clock(sample_set const& set) {
    auto const times = set.times();
    if (set.clock_position == 0 || median(times) > 0) return;
    std::string const& reason = set.clock().why_missing;
    throw std::runtime_error{"the benchmark is timed by " + std::string{set.clock().describes.key} +
                             (!times.empty()   ? ", which was 0 in most samples"
                              : reason.empty() ? ", which was incomplete in every sample"
                                               : ", which has no value: " + reason)};
}

/// What `state.report` gave is one sample of one iteration.
inline void add_reported(sample_set& set, requests const& asked) {
    for (std::size_t i = 0; i < asked.reported.size(); ++i) {
        series& key = set.add_key(asked.reported_keys[i], pass::reported, origin::body);
        key.add(asked.reported[i]);
        key.take_reason(asked.reported_info);
        set.passes[pass::reported] = {1, 1, false};
    }
}

/// Under a GPU's clock, bytes are held to its memory's bandwidth, unless the benchmark gives a
/// peak.
inline void add_rates(sample_set& set, requests const& asked, bool clock_is_gpu) {
    add_member_rates(set);
    if (asked.items_per_iteration)
        add_throughput(set, "items_per_s", "items/s", asked.items_per_iteration);
    if (asked.bytes_per_iteration)
        add_throughput(set, "bytes_per_s", "bytes/s", asked.bytes_per_iteration);
    for (auto const& [key, peak] : asked.peak_rates) add_share_of_peak(set, key, peak);
    if (!clock_is_gpu || !asked.bytes_per_iteration || set.find("bytes_of_peak_percent") != nullptr)
        return;
    if (auto const peak = peak_bandwidth()) {
        add_share_of_peak(set, "bytes_per_s", *peak);
    } else {
        set.warn("the GPU does not say its memory's bandwidth; give it with state.peak_rate");
    }
}

/// The first breach of a key's limit. The first call and the warm-up are held to no limit, and a
/// disturbed sample to none on its speed.
inline std::optional<std::string> first_breach(series const& key, sample_set const& set) {
    column const& about = key.describes;
    bool const is_speed =
        about.unit == "s" || about.unit.ends_with("/s") || has(about.traits, trait::device_time);
    for (std::size_t i = 0; i < key.call_spans.size(); ++i) {
        if (is_speed && set.mark_on(key.taken_in, i, trait::marks_disturbed) != nullptr) continue;
        std::optional<std::string> breach;
        if (auto const& span = key.call_spans[i]) {
            for (double const end : {span->most, span->least}) {
                if (!breach) breach = breach_of(about, end, 1, span->least != span->most);
            }
        } else if (auto const value = number_of(key.values[i])) {
            breach = breach_of(about, *value, set.passes.at(key.taken_in).iterations);
        }
        if (breach) return breach;
    }
    return std::nullopt;
}

/// Throws with each key's first breach.
inline void require_limits(sample_set& set) {
    std::vector<std::string> breaches;
    for (auto const& key : set.keys) {
        if (auto breach = first_breach(key, set)) {
            breaches.push_back(*std::move(breach));
        } else if (!key.call_spans.empty() && key.numbers().empty()) {
            set.warn(std::string{key.describes.key} +
                     " has no value, so its limit was not checked");
        }
    }
    if (!breaches.empty()) throw std::runtime_error{joined(breaches, "; ")};
}

} // namespace runsheet::detail
