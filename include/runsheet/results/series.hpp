#pragma once
// What one experiment has measured of one key.
#include <runsheet/results/noise.hpp>
#include <runsheet/results/pass.hpp>
#include <runsheet/results/reading.hpp>
#include <runsheet/schema/columns.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace runsheet::detail {

/// Where a key comes from. A table leaves out a probe's keys after its first while they are 0.
enum class origin : std::uint8_t { harness, body, probe, probe_detail };

/// One key's values in the first call and in each sample of its pass.
struct series {
    column describes{};
    pass taken_in = pass::untraced;
    origin from = origin::harness;
    std::optional<stored_value> first_call{};
    std::vector<stored_value> values{};
    std::string why_missing{};
    std::map<std::size_t, bucket> pool{};
    /// One for each value of this round, if the key has a limit.
    std::vector<std::optional<call_span>> call_spans{};

    void add(reading taken) {
        for (auto const& part : taken.buckets) add_to_pool(part);
        if (describes.limits.any()) call_spans.push_back(taken.span);
        values.push_back(std::move(taken.value));
    }

    void take_reason(sample_info const& info) {
        auto const reason = info.missing.find(describes.key);
        if (reason != info.missing.end()) why_missing = reason->second;
    }

    void add_to_pool(bucket const& part) {
        auto const [held, added] = pool.emplace(part.index, part);
        if (!added) held->second.add(part);
    }

    [[nodiscard]] std::optional<double> first_number() const {
        return first_call && describes.is_number() ? number_of(*first_call) : std::nullopt;
    }

    /// This percentile of all samples' values together. The median of each sample's would lose the
    /// tail whenever samples are short.
    [[nodiscard]] std::optional<double> pooled() const {
        std::uint64_t count = 0;
        for (auto const& [index, part] : pool) count += part.count;
        std::uint64_t seen = 0;
        for (auto const& [index, part] : pool) {
            seen += part.count;
            if (seen >= nearest_rank(count, describes.percentile)) return part.value;
        }
        return std::nullopt;
    }

    /// The median of the samples; for a peak the greatest, and for a percentile `pooled`.
    [[nodiscard]] std::optional<double> figure() const {
        if (describes.percentile != 0) return pooled();
        auto const all = numbers();
        if (describes.combines_as == kind::peak && !all.empty()) return std::ranges::max(all);
        return median(all);
    }

    [[nodiscard]] std::vector<double> numbers() const {
        std::vector<double> found;
        for (auto const& value : values) {
            if (auto const number = number_of(value); number && describes.is_number())
                found.push_back(*number);
        }
        return found;
    }
};

} // namespace runsheet::detail
