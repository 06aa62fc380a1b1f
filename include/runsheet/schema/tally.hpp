#pragma once
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace runsheet {

/// A count per string, written as one JSON object in byte order. It holds no zero counts.
class tally {
public:
    void add(std::string_view name, std::uint64_t count = 1) {
        if (count == 0) return;
        auto found = counts_.find(name);
        if (found == counts_.end()) found = counts_.emplace(name, 0).first;
        found->second += count;
    }

    /// 0 for a string that was never added.
    [[nodiscard]] std::uint64_t operator[](std::string_view name) const {
        auto const found = counts_.find(name);
        return found == counts_.end() ? 0 : found->second;
    }

    [[nodiscard]] std::size_t size() const { return counts_.size(); }
    [[nodiscard]] auto begin() const { return counts_.begin(); }
    [[nodiscard]] auto end() const { return counts_.end(); }

    tally& operator+=(tally const& other) {
        for (auto const& [name, count] : other) add(name, count);
        return *this;
    }
    friend bool operator==(tally const&, tally const&) = default;

private:
    std::map<std::string, std::uint64_t, std::less<>> counts_;
};

} // namespace runsheet
