#pragma once
// Reads the results that a command has chosen, less the failures that were retried.
#include <runsheet/format/lists.hpp>
#include <runsheet/report/kernel_times.hpp>
#include <runsheet/report/load.hpp>
#include <runsheet/report/selection.hpp>

#include <concepts>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::report {

struct input {
    std::vector<std::string> paths{};
    selection chosen{};
};

/// A failure does not stand once its run has a later attempt at the experiment.
class retries {
public:
    /// False if `each` does not stand. `withdraw` gets the place of one that no longer does.
    template <std::invocable<std::size_t> Withdraw>
    bool admit(result const& each, std::optional<std::size_t> place, Withdraw&& withdraw) {
        auto const attempt = number_of(each.attempt);
        if (!attempt) return true;
        auto& [greatest, failure] = seen_[json_of(each.run) + each.id];
        if (attempt < greatest) return each.how == status::ok;
        greatest = attempt;
        if (failure) withdraw(*failure);
        failure = each.how == status::ok ? std::nullopt : place;
        return true;
    }

private:
    std::map<std::string, std::pair<std::optional<double>, std::optional<std::size_t>>> seen_;
};

struct result_consumer {
    std::function<void(result)> keep;
    std::function<void(std::size_t)> withdraw; ///< Takes back the n-th result that was kept.
    std::function<void(event, source const&)> on_event{};
    kernel_rows* kernels = nullptr;
};

/// Passes on the chosen results, and throws if there are none.
inline void load_results(input const& from, result_consumer const& into) {
    std::string example;
    std::set<std::string> tables;
    auto unknown = from.chosen.names();
    retries attempts;
    std::size_t kept = 0;
    std::size_t withdrawn = 0;
    auto const on_result = [&](result each) {
        if (example.empty()) example = each.id;
        std::erase_if(unknown,
                      [&](auto const& name) { return property_of(each, name).has_value(); });
        bool const chosen = from.chosen.keeps(each);
        auto const withdraw = [&](std::size_t place) { ++withdrawn, into.withdraw(place); };
        if (!attempts.admit(each, chosen ? std::optional{kept} : std::nullopt, withdraw) || !chosen)
            return;
        ++kept;
        into.keep(std::move(each));
    };
    load(from.paths, {on_result,
                      [&](event each, source const& where) {
                          tables.insert(each.table);
                          if (into.kernels != nullptr) into.kernels->add(each);
                          if (into.on_event) into.on_event(std::move(each), where);
                      },
                      into.on_event != nullptr});
    if (kept > withdrawn || (into.on_event && example.empty() && !tables.empty())) return;
    if (example.empty()) {
        throw std::invalid_argument{"there are no results in " + joined(from.paths) +
                                    (tables.empty() ? ""
                                                    : ", only the events " + joined(tables) +
                                                          "; query those with `runsheet sql`")};
    }
    throw std::invalid_argument{
        "no result matches" + from.chosen.described() +
        (unknown.empty() ? "; one id is " + example
                         : "; none has an axis, label or context key named " + *unknown.begin())};
}

} // namespace runsheet::detail::report
