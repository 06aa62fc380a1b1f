#include "model/figure.hpp"

#include <algorithm>

namespace runsheet::detail::analyzer {
namespace {

/// `key`, or `key[label]`. The latter may be spelled per iteration, as the table has it.
figure key_or_label(std::string_view name, result const& of, figure_part part) {
    if (metric const* const key = of.find(name)) return {key, part};
    auto const open = name.find('[');
    if (open == std::string_view::npos || !name.ends_with(']')) return {};
    std::string_view const stem = name.substr(0, open);
    std::string const thing{stem.substr(std::min(per_iteration_prefix.view().size(), stem.size()))};
    for (metric const* const key : {of.find(stem), of.find(thing), of.find("total_" + thing)}) {
        if (key != nullptr && key->type == value_class::tally &&
            (key->key == stem || per_iteration_name(key->key) == stem))
            return {key, part, std::string{name.substr(open + 1, name.size() - open - 2)}};
    }
    return {};
}

} // namespace

figure figure_named(std::string_view name, result const& of) {
    constexpr std::string_view usual = "first_", unmistakable = "first(";
    if (auto found = key_or_label(name, of, figure_part::samples); found.key != nullptr)
        return found;
    if (name == "compile_time_s") return {of.find(wall_key), figure_part::compile_time};
    if (name.starts_with(usual)) {
        name.remove_prefix(usual.size());
    } else if (name.starts_with(unmistakable) && name.ends_with(')')) {
        name = name.substr(unmistakable.size(), name.size() - unmistakable.size() - 1);
    } else {
        return {};
    }
    return key_or_label(name, of, figure_part::first_call);
}

metric const* key_for(result const& of, std::string const& name) {
    figure const found = figure_named(name, of);
    if (found.key == nullptr || found.label) return nullptr;
    if (found.part != figure_part::samples) return found.key;
    metric const* const key =
        found.key->combines_as == kind::counter ? of.find(per_iteration_name(name)) : found.key;
    return key != nullptr && key->is_numeric() ? key : nullptr;
}

std::string first_call_name(std::string const& key, result_list const& results) {
    std::string const usual = "first_" + key;
    auto const has_it = [&](result const* measured) { return measured->find(usual) != nullptr; };
    return std::ranges::any_of(results, has_it) ? "first(" + key + ')' : usual;
}

std::string label_name(metric const& labelled, std::string const& label) {
    return labelled.key + '[' + label + ']';
}

} // namespace runsheet::detail::analyzer
