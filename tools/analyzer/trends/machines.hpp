#pragma once
// Which results were measured in one place, so that they make one series.
#include "model/runs.hpp"

#include <runsheet/format/lists.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// A machine is its hardware, its type of build and its host. But a CI system names a new host for
/// each job, so hosts that never come back count as one.
class machines {
public:
    /// Returns its machine's position in `names()`.
    std::size_t add(result const& measured) {
        std::vector<std::string> parts;
        for (char const* const part : {"host", "cpu", "cpus", "gpu", "build_type"})
            parts.push_back(cell_text(value_in(measured.context, part)));
        if (!parts[2].empty()) parts[2] += " CPUs";
        auto const [known, is_new] = numbers_.emplace(parts, places_.size());
        if (is_new) places_.push_back({std::move(parts)});
        place& where = places_[known->second];
        if (!where.comes_back) where.comes_back = ++where.visits[experiment_of(measured)] >= 2;
        return known->second;
    }

    /// Whether two differ in nothing but their hosts.
    [[nodiscard]] bool are_alike(std::size_t one, std::size_t other) const {
        return std::ranges::equal(std::span{places_[one].parts}.subspan(1),
                                  std::span{places_[other].parts}.subspan(1));
    }

    /// By those numbers. A name has the parts in which machines differ, so it is empty for the only
    /// one.
    [[nodiscard]] std::vector<std::string> names() const {
        std::vector<std::vector<std::string>> all;
        for (auto const& where : places_) {
            all.push_back(where.parts);
            if (!where.comes_back) all.back().front() = "other hosts";
        }
        std::vector<std::vector<std::string>> shown(all.size());
        for (std::size_t part = 0; !all.empty() && part < all.front().size(); ++part) {
            if (std::ranges::all_of(
                    all, [&](auto const& parts) { return parts[part] == all.front()[part]; }))
                continue;
            for (std::size_t i = 0; i < all.size(); ++i) {
                if (!all[i][part].empty()) shown[i].push_back(all[i][part]);
            }
        }
        std::vector<std::string> texts;
        texts.reserve(shown.size());
        for (auto const& parts : shown) texts.push_back(joined(parts));
        return texts;
    }

private:
    struct place {
        std::vector<std::string> parts;
        std::map<std::string, int> visits{}; ///< By experiment.
        bool comes_back = false;
    };

    std::map<std::vector<std::string>, std::size_t> numbers_;
    std::vector<place> places_;
};

} // namespace runsheet::detail::analyzer
