#include "judge/keys.hpp"
#include "model/figure.hpp"

#include "model/names.hpp"

#include <runsheet/format/lists.hpp>

#include <range/v3/algorithm/stable_partition.hpp>

#include <algorithm>
#include <stdexcept>

namespace runsheet::detail::analyzer {

bool is_ignored(std::string const& key, gate_options const& options) {
    return std::ranges::any_of(options.ignored_keys,
                               [&](auto const& pattern) { return name_matches(pattern, key); });
}

std::vector<std::string> times_of(result_list const& results, gate_options const& options) {
    std::vector<std::string> names;
    auto const add = [&](std::string const& name) {
        if (std::ranges::count(names, name) == 0) names.push_back(name);
    };
    for (auto const* const measured : results) add(measured->time_key);
    for (auto const* const measured : results) {
        for (auto const& key : measured->metrics) {
            if (key.is_device_time() && !is_ignored(total_behind(*measured, key).key, options))
                add(key.key);
        }
    }
    return names;
}

[[noreturn]] void refuse_key(std::string const& name, result const& example) {
    auto const refuse = [&](std::string const& why) {
        return std::invalid_argument{"--key " + name + ": " + why};
    };
    if (figure const named = figure_named(name, example); named.label) {
        throw refuse("no result has that number, since " + named.key->key + " has no such label");
    } else if (named.key != nullptr && !named.key->is_numeric()) {
        throw refuse(named.key->type == value_class::tally
                         ? "name one of its labels, as in " + name + "[LABEL]"
                         : "that is a text, and not a number");
    }
    if (std::ranges::count(name, '[') > std::ranges::count(name, ']'))
        throw refuse(R"(no result has that number; write a comma in a label as \,)");
    std::vector<std::string> names;
    for (auto const& key : example.metrics) {
        if (key.type != value_class::text && key.combines_as != kind::counter)
            names.push_back(key.key);
    }
    ranges::stable_partition(
        names, [&](std::string const& known) { return known.find(name) != std::string::npos; });
    throw refuse("no result has that number; there are " + first_few(names, 12));
}

void require_keys(result_list const& before, result_list const& after,
                  gate_options const& options) {
    result_list good = before;
    good.insert(good.end(), after.begin(), after.end());
    std::erase_if(good, [](result const* measured) { return measured->how != status::ok; });
    for (auto const& name : options.keys) {
        auto const has_it = [&](result const* measured) {
            return key_for(*measured, name) != nullptr;
        };
        if (good.empty() || std::ranges::any_of(good, has_it)) continue;
        refuse_key(name, *good.front());
    }
}

} // namespace runsheet::detail::analyzer
