#include "loading/load_results.hpp"

#include "loading/load.hpp"

#include <runsheet/format/lists.hpp>

#include <concepts>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

/// A failure does not stand once its run has a later attempt at the experiment. Nor does a success
/// that resume found damaged, and took again.
class retries {
public:
    /// False if `measured` does not stand. `withdraw` gets the place of one that no longer does.
    template <std::invocable<std::size_t> Withdraw>
    bool admit(result const& measured, std::optional<std::size_t> place, Withdraw&& withdraw) {
        auto const attempt = number_of(measured.attempt);
        if (!attempt) return true;
        auto& latest = seen_[json_of(measured.run) + measured.id];
        // The damage may be to the attempt itself.
        std::pair const order{measured.replaces_damaged, *attempt};
        bool const is_retry = latest.failed && *attempt > latest.order.second;
        if (order < latest.order && !is_retry)
            return measured.how == status::ok && !latest.order.first;
        if (latest.place && (latest.failed || measured.replaces_damaged)) withdraw(*latest.place);
        latest = {order, place, measured.how != status::ok};
        return true;
    }

private:
    struct latest_attempt {
        std::pair<bool, double> order{false, 0};
        std::optional<std::size_t> place;
        bool failed = false;
    };
    std::map<std::string, latest_attempt> seen_;
};

} // namespace

std::vector<std::string> load_results(input const& from, result_consumer const& into) {
    std::string example;
    std::set<std::string> tables;
    auto unknown = from.chosen.names();
    retries attempts;
    std::size_t kept = 0;
    std::size_t withdrawn = 0;
    auto const on_result = [&](result measured) {
        if (example.empty()) example = measured.id;
        std::erase_if(unknown,
                      [&](auto const& name) { return property_of(measured, name).has_value(); });
        bool const chosen = from.chosen.keeps(measured);
        auto const withdraw = [&](std::size_t place) { ++withdrawn, into.withdraw(place); };
        if (!attempts.admit(measured, chosen ? std::optional{kept} : std::nullopt, withdraw) ||
            !chosen)
            return;
        ++kept;
        into.keep(std::move(measured));
    };
    auto warnings = load(from.paths, {on_result,
                                      [&](event row, source const& where) {
                                          tables.insert(row.table);
                                          if (into.costs != nullptr) into.costs->add(row);
                                          if (into.on_event) into.on_event(std::move(row), where);
                                      },
                                      into.on_event != nullptr});
    if (kept > withdrawn || (into.on_event && example.empty() && !tables.empty())) return warnings;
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

} // namespace runsheet::detail::analyzer
