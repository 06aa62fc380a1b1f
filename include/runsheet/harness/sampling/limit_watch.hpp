#pragma once

// Holds the samples that one process takes to the limits of their keys.

#include <runsheet/results/breaches.hpp>
#include <runsheet/results/times.hpp>
#include <runsheet/schema/concat.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace runsheet::detail {

/// The first call and the warm-up are held to no limit, and a disturbed sample to none on its
/// speed.
class limit_watch {
public:
    /// For one sample of the key at that position.
    void note(column const& about, std::size_t key, std::size_t sample, call_facts const& taken) {
        if (about.limits.any()) held_.push_back({key, sample, taken.span});
    }

    /// What the calls behind a sample gave; null if the key has no limit.
    std::optional<call_span>* span_of(std::size_t key, std::size_t sample) {
        for (auto& one : held_) {
            if (one.key == key && one.sample == sample) return &one.span;
        }
        return nullptr;
    }

    /// Throws with each key's first breach. `about` describes the keys of `round`.
    void require_all_met(result& round, std::span<column const> about) const {
        std::string breaches;
        for (std::size_t position = 0; position < about.size(); ++position) {
            if (!about[position].limits.any()) continue;
            metric const& key = round.metrics[position];
            bool was_sampled = false;
            std::optional<std::string> breach;
            for (auto const& one : held_) {
                if (breach || one.key != position) continue;
                was_sampled = true;
                breach = breach_in(one, about[position], round);
            }
            if (breach) {
                append(breaches, {breaches.empty() ? "" : "; ", *breach});
            } else if (was_sampled && key.known().empty()) {
                round.warn(concat({key.key, " has no value, so its limit was not checked"}));
            }
        }
        if (!breaches.empty()) fail<std::runtime_error>({breaches});
    }

private:
    struct held_sample {
        std::size_t key;
        std::size_t sample;
        std::optional<call_span> span;
    };

    static std::optional<std::string> breach_in(held_sample const& one, column const& about,
                                                result const& round) {
        metric const& key = round.metrics[one.key];
        bool const is_speed =
            key.unit == "s" || key.unit.ends_with("/s") || has(key.traits, trait::device_time);
        if (is_speed && mark_on(round, key.pass, one.sample, trait::marks_disturbed) != nullptr)
            return std::nullopt;
        if (auto const& span = one.span) {
            auto const high = breach_of(about, span->most, 1, span->least != span->most);
            return high ? high : breach_of(about, span->least, 1, span->least != span->most);
        }
        auto const value = key.number(one.sample);
        return value ? breach_of(about, *value, pass_in(round.passes, key.pass).iterations)
                     : std::nullopt;
    }

    std::vector<held_sample> held_;
};

} // namespace runsheet::detail
