#pragma once

#include <runsheet/harness/sampling/limit_watch.hpp>
#include <runsheet/results/readings.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace runsheet::detail {

/// The result that a round is filling, with what only its own process knows of the keys.
class round_record {
public:
    result taken;
    limit_watch limits;

    /// Returns its position. Throws if the key is taken.
    std::size_t add(column const& key, pass which, origin from) {
        add_key(taken, key, enumerator_name(which), from);
        about_.push_back(key);
        return about_.size() - 1;
    }

    [[nodiscard]] column const& about(std::size_t position) const { return about_[position]; }

    /// Adds the next sample of a key, but not to its pool.
    void keep(std::size_t position, reading const& value) {
        limits.note(about_[position], position, taken.metrics[position].numbers.size(), value);
        taken.metrics[position].add(value.value);
    }

    /// Throws with each key's first breach.
    void require_limits() { limits.require_all_met(taken, about_); }

private:
    std::vector<column> about_; ///< Copies, since a body may go before its limits are checked.
};

} // namespace runsheet::detail
