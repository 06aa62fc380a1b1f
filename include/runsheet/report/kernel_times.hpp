#pragma once
// Each result's time by kernel, from the table `kernels`, and which kernels moved between results.
#include <runsheet/format/lists.hpp>
#include <runsheet/format/scaled.hpp>
#include <runsheet/report/result.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::report {

class kernel_rows {
public:
    /// A row that comes twice changes nothing.
    void add(event const& row) {
        if (row.table != "kernels") return;
        auto const text = [&](char const* name) { return cell_text(value_in(row.values, name)); };
        auto const time = number_of(value_in(row.values, "total_time_s"));
        auto const iterations = number_of(value_in(row.values, "iterations"));
        std::string const attempt =
            attempt_name(text("run"), text("experiment"), value_in(row.values, "attempt"));
        if (!time || !(iterations > 0) || text("incomplete") == "true") {
            incomplete_.insert(attempt);
        } else {
            times_[attempt][text("name")][text("sample")] = *time / iterations.value_or(1);
        }
    }

    /// Gives `to` each kernel's median over the samples, in some of which it may not have run.
    void attach(result& to) const {
        auto const found = times_.find(to.identity());
        metric const* const total = to.find(gpu_key);
        if (found == times_.end() || total == nullptr || incomplete_.contains(found->first)) return;
        for (auto const& [name, by_sample] : found->second) {
            std::vector<double> times;
            for (auto const& [sample, time] : by_sample) times.push_back(time);
            times.resize(std::max(times.size(), total->numbers.size()));
            to.kernels[name] = summarise(times).median.value_or(0);
        }
        metric const* const kernels = to.find("per_iter_cuda_kernel_time_s");
        if (kernels == nullptr || kernels->numbers.size() != total->numbers.size()) return;
        metric rest = *total;
        std::ranges::transform(rest.numbers, kernels->numbers, rest.numbers.begin(), std::minus{});
        if (auto const time = rest.summary().median; time > 1e-12)
            to.kernels["copies and memsets"] = time.value_or(0);
    }

private:
    std::map<std::string, std::map<std::string, std::map<std::string, double>>> times_;
    std::set<std::string> incomplete_; ///< There a kernel that was lost would seem to be gone.
};

/// Without its return type and parameters, and at most about 70 bytes.
inline std::string short_kernel_name(std::string name) {
    if (name.starts_with("void ")) name.erase(0, 5);
    int depth = 0;
    for (std::size_t at = name.size(); name.ends_with(')') && at-- > 1;) {
        depth += name[at] == ')' ? 1 : name[at] == '(' ? -1 : 0;
        if (depth != 0) continue;
        name.erase(at);
        break;
    }
    // Generic kernels differ deep in their template arguments.
    return name.size() <= 70 ? name : name.substr(0, 40) + "..." + name.substr(name.size() - 27);
}

/// Such as `gemm +1.2 ms, relu +40 µs (new)`: those with a tenth or more of the greatest change.
/// Empty unless both sides have kernel rows.
inline std::string kernels_that_moved(std::span<result const* const> before,
                                      std::span<result const* const> after) {
    std::map<std::string, std::pair<std::vector<double>, std::vector<double>>> times;
    auto const gather = [&](std::span<result const* const> side, auto member) {
        std::size_t count = 0;
        for (auto const* const each : side) {
            count += each->kernels.empty() ? 0U : 1U;
            for (auto const& [name, time] : each->kernels) (times[name].*member).push_back(time);
        }
        return count;
    };
    std::size_t const old_count = gather(before, &decltype(times)::mapped_type::first);
    std::size_t const new_count = gather(after, &decltype(times)::mapped_type::second);
    if (old_count == 0 || new_count == 0) return {};

    std::vector<std::pair<double, std::string>> moves;
    for (auto& [name, sides] : times) {
        char const* const remark = sides.first.empty()    ? " (new)"
                                   : sides.second.empty() ? " (gone)"
                                                          : "";
        sides.first.resize(old_count);
        sides.second.resize(new_count);
        double const change =
            summarise(sides.second).median.value_or(0) - summarise(sides.first).median.value_or(0);
        if (change == 0) continue;
        moves.emplace_back(std::abs(change), short_kernel_name(name) + (change > 0 ? " +" : " -") +
                                                 scaled(std::abs(change), "s") + remark);
    }
    std::ranges::sort(moves, std::greater{});
    std::vector<std::string> named;
    for (auto const& [size, text] : moves) {
        if (size >= moves.front().first / 10) named.push_back(text);
    }
    return named.empty() ? "no kernel's time moved" : first_few(named);
}

} // namespace runsheet::detail::report
