#pragma once
// Which results a command looks at.
#include "model/result.hpp"

#include <runsheet/format/parse_numbers.hpp>
#include <runsheet/terminal/arguments.hpp>

#include <algorithm>
#include <concepts>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace runsheet::detail::analyzer {

/// An axis, a label, or one of the things that every result has. Empty if there is none such.
std::optional<cell> property_of(result const& of, std::string_view name);

/// How the id spells a duration on that axis, such as `1500us`; empty for any other value.
std::string duration_in_id(result const& of, std::string const& axis);

/// Hides `std::regex`, which is slow to compile, from all that selects.
using id_test = std::function<bool(std::string const& id)>;

id_test test_for(std::string const& flag, std::string const& pattern);

/// What --filter, --exclude and --where have said.
class selection {
public:
    void add_pattern(std::string const& flag, std::string const& pattern, bool keeps) {
        (keeps ? filters_ : excludes_).push_back(test_for(flag, pattern));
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
        std::set<std::string> asked;
        for (auto const& [name, values] : conditions_) asked.insert(name);
        return asked;
    }

    [[nodiscard]] bool keeps(result const& measured) const {
        auto const matches = [&](id_test const& test) { return test(measured.id); };
        return (filters_.empty() || std::ranges::any_of(filters_, matches)) &&
               std::ranges::none_of(excludes_, matches) &&
               std::ranges::all_of(conditions_, [&](auto const& condition) {
                   auto const value = property_of(measured, condition.first);
                   return value &&
                          std::ranges::any_of(condition.second, [&](std::string const& wanted) {
                              if (!wanted.empty() &&
                                  wanted == duration_in_id(measured, condition.first))
                                  return true;
                              // A hash may be cut short, as git cuts it.
                              if (condition.first == "commit" && wanted.size() >= 7 &&
                                  axis_text(*value).starts_with(wanted))
                                  return true;
                              auto const* const real = std::get_if<double>(&*value);
                              return real != nullptr ? parse_plain<double>(wanted) == *real
                                                     : wanted == axis_text(*value);
                          });
               });
    }

private:
    std::vector<id_test> filters_;
    std::vector<id_test> excludes_;
    std::map<std::string, std::set<std::string>> conditions_;
    std::string described_;
};

template <class Results>
    requires std::same_as<typename Results::value_type, result>
result_list list_of(Results const& results, selection const& chosen = {}) {
    result_list list;
    for (auto const& measured : results) {
        if (chosen.keeps(measured)) list.push_back(&measured);
    }
    return list;
}

} // namespace runsheet::detail::analyzer
