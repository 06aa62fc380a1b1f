#pragma once

// Finds a key of a result, without a search through thousands.

#include <runsheet/results/metric.hpp>

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

namespace runsheet::detail {

/// For a list that only grows. Assign a new one after any other change.
class key_index {
public:
    /// The position of the first item with that key, or the size of `items`.
    std::size_t find(std::vector<metric> const& items, std::string_view key) {
        if (items.size() > 64) return find_by_hash(items, key);
        std::size_t position = 0;
        while (position < items.size() && items[position].key != key) ++position;
        return position;
    }

private:
    static constexpr std::size_t vacant = ~std::size_t{};

    [[gnu::noinline]] std::size_t find_by_hash(std::vector<metric> const& items,
                                               std::string_view key) {
        if (known_ > items.size() || slots_.size() < 2 * items.size()) {
            slots_.assign(4 * items.size(), vacant);
            known_ = 0;
        }
        for (; known_ < items.size(); ++known_) {
            std::size_t& slot = slot_for(items, items[known_].key);
            if (slot == vacant) slot = known_;
        }
        std::size_t const found = slot_for(items, key);
        return found == vacant ? items.size() : found;
    }

    std::size_t& slot_for(std::vector<metric> const& items, std::string_view key) {
        std::size_t at = std::hash<std::string_view>{}(key) % slots_.size();
        while (slots_[at] != vacant && items[slots_[at]].key != key) at = (at + 1) % slots_.size();
        return slots_[at];
    }

    std::vector<std::size_t> slots_;
    std::size_t known_ = 0;
};

} // namespace runsheet::detail
