#pragma once
// Which functions of Python's are behind a change in the count of calls.
#include "judge/finding.hpp"
#include "model/costs.hpp"

#include <runsheet/format/lists.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// Most added calls are made by helpers that have not changed. A function that has changed is
/// called as often as before, and has more calls within it. So have all that led to it, which
/// gained as much, and are larger. So of each such chain, the smallest is named.
class caller_changes {
public:
    /// Neither is empty.
    caller_changes(std::vector<caller_part> const& before, std::vector<caller_part> const& after)
        : whole_{largest_of(before)}, change_{largest_of(after) - whole_} {
        std::map<std::string, caller_part const*> older;
        for (auto const& part : before) older[part.name] = &part;
        for (auto const& part : after) {
            auto const old = older.find(part.name);
            if (old == older.end()) {
                if (part.inclusive_calls > newcomer_.inclusive_calls) newcomer_ = part;
            } else if (std::abs(old->second->times_called - part.times_called) <=
                       1e-9 * part.times_called) {
                double const gain = part.inclusive_calls - old->second->inclusive_calls;
                if (gain * change_ > 0) moves_.push_back({*old->second, std::abs(gain)});
            }
        }
        std::ranges::sort(moves_, std::greater{}, &move::size);
    }

    /// Such as `torch.fx.graph.Graph.lint +0.6%`, as a share of the old side's calls.
    [[nodiscard]] std::string text() const {
        if (std::abs(change_) <= whole_ / 1000 || moves_.empty()) return "the calls did not move";
        std::vector<std::string> named;
        double outermost = whole_;
        for (std::span rest{moves_}; !rest.empty() && rest.front().size >= std::abs(change_) / 5;) {
            auto const end = std::ranges::find_if(
                rest, [&](move const& one) { return one.size < 0.8 * rest.front().size; });
            move const& smallest = *std::ranges::min_element(
                rest.begin(), end, {}, [](move const& one) { return one.of.inclusive_calls; });
            rest = {end, rest.end()};
            // One that gained less than the first adds something only if it may lie within that.
            if (smallest.of.inclusive_calls > outermost) continue;
            if (named.empty()) outermost = smallest.of.inclusive_calls;
            named.push_back(short_name(smallest.of.name) + (change_ > 0 ? " +" : " -") +
                            rough_percent(smallest.size / whole_));
        }
        bool const is_new_work = change_ > 0 && newcomer_.inclusive_calls > change_ / 2;
        return first_few(named) +
               (is_new_work ? "; " + short_name(newcomer_.name) + " is new" : "");
    }

private:
    struct move {
        caller_part of;
        double size;
    };

    static double largest_of(std::vector<caller_part> const& side) {
        return std::ranges::max(side, {}, &caller_part::inclusive_calls).inclusive_calls;
    }

    double whole_;
    double change_;
    std::vector<move> moves_; ///< Those that went the way of the whole, the greatest first.
    caller_part newcomer_{};  ///< The largest that only the new side has.
};

} // namespace runsheet::detail::analyzer
