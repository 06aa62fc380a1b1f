#pragma once
// Results as variants of one case, which differ only along one axis.
#include "judge/finding.hpp"
#include "model/cell.hpp"
#include "model/result.hpp"
#include "model/selection.hpp"

#include <runsheet/format/lists.hpp>

#include <algorithm>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// The flags of `speedup`.
struct speedup_options {
    std::string axis = "dynamo";
    std::string baseline{};
    std::string baseline_run{}; ///< `same`, `oldest` or `latest`; empty for the usual one.
    std::string key{};          ///< Empty for the time by each experiment's clock.
    std::string report{};       ///< Empty for both the latest run and the history.
    given_directions directions{};
    bool for_people = false;
    std::vector<std::string> backends{};
    std::string accelerator{};
};

/// In XLA's records the backend is spread over several settings.
inline bool belongs_to(result const& of, std::string const& axis, std::string const& other) {
    return other == axis || (of.from == tool::xla && axis == "dynamo" &&
                             (other == "xla" || other == "xla_flags" || other == "torch_xla2"));
}

/// Empty if `of` has no such axis.
inline std::string variant_of(result const& of, std::string const& axis) {
    if (std::ranges::count(of.axes, axis, &entry::name) == 0) return {};
    std::string name = duration_in_id(of, axis);
    if (name.empty()) name = axis_text(value_in(of.axes, axis));
    for (auto const& dimension : of.axes) {
        if (dimension.name == axis || !belongs_to(of, axis, dimension.name) ||
            is_null(dimension.value))
            continue;
        if (dimension.name != "xla" || dimension.value != cell{"PJRT"}) {
            name += '+' + cell_text(dimension.value);
        } else if (name != "openxla") {
            name = name == "None" ? "lazytensor" : name + "+PJRT";
        }
    }
    return name;
}

/// The benchmark and its other axes.
inline std::string case_of(result const& of, std::string const& axis) {
    bool const has_suite = of.from == tool::runsheet || of.from == tool::xla ||
                           (of.from == tool::pytorch && !of.suite.empty());
    std::string name = (has_suite ? of.suite + '/' : "") + of.benchmark;
    for (auto const& dimension : of.axes) {
        bool const off =
            of.from == tool::xla && (is_null(dimension.value) || dimension.value == cell{false});
        if (!off && !belongs_to(of, axis, dimension.name))
            name += '/' + dimension.name + '=' + axis_text(dimension.value);
    }
    return name;
}

/// Throws unless some result has the baseline's value.
inline void require_baseline(result_list const& results, speedup_options const& options) {
    std::set<std::string> axes;
    std::set<std::string> variants;
    for (auto const* const measured : results) {
        for (auto const& axis : measured->axes) axes.insert(axis.name);
        variants.insert(variant_of(*measured, options.axis));
    }
    variants.erase("");
    if (variants.empty()) {
        throw std::invalid_argument{"--axis " + options.axis +
                                    ": no result has that axis; there are " + first_few(axes, 12)};
    }
    if (variants.contains(options.baseline)) return;
    throw std::invalid_argument{"--baseline must be one of the values of " + options.axis + ": " +
                                joined(variants)};
}

} // namespace runsheet::detail::analyzer
