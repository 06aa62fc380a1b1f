#pragma once
// Which results a command looks at.
#include <runsheet/harness/console.hpp>
#include <runsheet/harness/options.hpp>
#include <runsheet/report/kernel_times.hpp>
#include <runsheet/report/load.hpp>
#include <runsheet/report/result.hpp>
#include <runsheet/report/text.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/map.hpp>
#include <range/v3/view/move.hpp>
#include <regex>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::report {

/// An axis, a label, or one of the things that every result has. Empty if there is none such.
inline std::optional<cell> property_of(result const& of, std::string_view name) {
    if (name == "id") return of.id;
    if (name == "run") return of.run;
    if (name == "status") return name_of(of.how);
    if (name == "suite") return of.suite;
    if (name == "benchmark") return of.benchmark;
    for (auto const& [prefix, all] : {std::pair{"", &of.axes},
                                      {"", &of.context},
                                      {"", &of.labels},
                                      {"axis_", &of.axes},
                                      {"label_", &of.labels}}) {
        for (auto const& each : *all) {
            if (prefix + each.name == name) return each.value;
        }
    }
    return std::nullopt;
}

class selection {
public:
    void add_pattern(std::string const& flag, std::string const& pattern, bool keeps) {
        try {
            (keeps ? filters_ : excludes_).emplace_back(pattern);
        } catch (std::regex_error const& error) {
            throw std::invalid_argument{
                flag + ' ' + pattern + " is not an ECMAScript regular expression: " + error.what()};
        }
        described_ += ' ' + flag + ' ' + pattern;
    }

    /// Values of one name are alternatives.
    void add_condition(std::string const& flag, std::string const& text) {
        auto const [name, value] = split_pair(flag, "NAME=VALUE", text);
        conditions_[name].insert(value);
        described_ += ' ' + flag + ' ' + text;
    }

    [[nodiscard]] bool empty() const { return described_.empty(); }
    /// The flags, each after a space.
    [[nodiscard]] std::string const& described() const { return described_; }

    /// What the conditions ask about.
    [[nodiscard]] std::set<std::string> names() const {
        return conditions_ | ranges::views::keys | ranges::to<std::set>;
    }

    [[nodiscard]] bool keeps(result const& each) const {
        // std::regex recurses for each character.
        auto const matches = [&](std::regex const& pattern) {
            return std::regex_search(each.id.substr(0, 4096), pattern);
        };
        return (filters_.empty() || std::ranges::any_of(filters_, matches)) &&
               std::ranges::none_of(excludes_, matches) &&
               std::ranges::all_of(conditions_, [&](auto const& condition) {
                   auto const value = property_of(each, condition.first);
                   return value &&
                          std::ranges::any_of(condition.second, [&](std::string const& wanted) {
                              auto const* const real = std::get_if<double>(&*value);
                              return real != nullptr ? parse_plain<double>(wanted) == *real
                                                     : wanted == axis_text(*value);
                          });
               });
    }

private:
    std::vector<std::regex> filters_;
    std::vector<std::regex> excludes_;
    std::map<std::string, std::set<std::string>> conditions_;
    std::string described_;
};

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

inline std::vector<result> read_results(input const& from,
                                        std::function<void(event, source const&)> on_event = {}) {
    std::map<std::size_t, result> standing;
    std::size_t count = 0;
    kernel_rows kernels;
    load_results(from, {[&](result each) {
                            each.metrics.shrink_to_fit();
                            standing.emplace(count++, std::move(each));
                        },
                        [&](std::size_t place) { standing.erase(place); }, std::move(on_event),
                        &kernels});
    for (auto& [place, each] : standing) kernels.attach(each);
    return standing | ranges::views::values | ranges::views::move | ranges::to_vector;
}

using result_list = std::vector<result const*>;

inline result_list list_of(std::vector<result> const& results, selection const& chosen = {}) {
    result_list list;
    for (auto const& each : results) {
        if (chosen.keeps(each)) list.push_back(&each);
    }
    return list;
}

} // namespace runsheet::detail::report
