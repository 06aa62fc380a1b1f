#pragma once
// Which results a command looks at.
#include <runsheet/format/parse_numbers.hpp>
#include <runsheet/harness/id_pattern.hpp>
#include <runsheet/harness/options.hpp>
#include <runsheet/report/result.hpp>

#include <algorithm>
#include <concepts>
#include <map>
#include <optional>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/map.hpp>
#include <set>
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
        (keeps ? filters_ : excludes_).emplace_back(flag, pattern);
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
        auto const matches = [&](id_pattern const& pattern) { return pattern.matches(each.id); };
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
    std::vector<id_pattern> filters_;
    std::vector<id_pattern> excludes_;
    std::map<std::string, std::set<std::string>> conditions_;
    std::string described_;
};

using result_list = std::vector<result const*>;

template <class Results>
    requires std::same_as<typename Results::value_type, result>
result_list list_of(Results const& results, selection const& chosen = {}) {
    result_list list;
    for (auto const& each : results) {
        if (chosen.keeps(each)) list.push_back(&each);
    }
    return list;
}

} // namespace runsheet::detail::report
