#pragma once
// What one experiment has measured, key by key.
#include <runsheet/harness/sources.hpp>
#include <runsheet/measure/probe.hpp>
#include <runsheet/schema/columns.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail {

struct series {
    column describes;
    pass taken_in;
    bool incidental; ///< A probe's lesser key, which a table leaves out while it is 0.
    std::optional<reading> first_call{};
    std::vector<reading> values{};
    std::string why_missing{};

    [[nodiscard]] std::vector<double> numbers() const {
        std::vector<double> found;
        for (auto const& each : values) {
            if (each.number) found.push_back(*each.number);
        }
        return found;
    }
};

struct pass_counts {
    std::uint64_t iterations = 0;
    std::uint64_t samples = 0;
    bool after_cupti = false;
};

struct sample_set {
    std::vector<series> keys; ///< `total_time_s` is the first.
    std::map<pass, pass_counts> passes;
    sample_info remarks;

    /// Throws if the key, or the per-iteration key that readers derive from it, is taken.
    series& add_key(column const& added, pass taken_in, bool incidental) {
        for (auto const& each : keys) {
            column const& held = each.describes;
            if (held.key == added.key) {
                throw std::invalid_argument{"two of the body and its probes write the key " +
                                            std::string{added.key} +
                                            "; drop one, or wrap its schema in runsheet::prefixed"};
            }
            if (!added.per_iteration_key.empty() &&
                held.per_iteration_key == added.per_iteration_key) {
                throw std::invalid_argument{std::string{held.key} + " and " +
                                            std::string{added.key} + " would both be read as " +
                                            std::string{added.per_iteration_key} + "; rename one"};
            }
        }
        return keys.emplace_back(series{added, taken_in, incidental});
    }

    /// Each untraced sample's wall time in seconds.
    [[nodiscard]] std::vector<double> wall_times() const {
        return keys.empty() ? std::vector<double>{} : keys.front().numbers();
    }
};

} // namespace runsheet::detail
