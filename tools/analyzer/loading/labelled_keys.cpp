#include "loading/labelled_keys.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

using amounts = std::map<std::string, double>;

/// Empty for a null. An amount that is null is NaN.
std::optional<amounts> amounts_in(cell const& sample) {
    auto const* const held = std::get_if<label_amounts>(&sample);
    if (held == nullptr) return std::nullopt;
    amounts found;
    for (auto const& [label, amount] : held->amounts)
        found[label] +=
            static_cast<double>(amount.value_or(std::numeric_limits<double>::quiet_NaN()));
    return found;
}

/// The sample had no room for the label, or else never saw it. Nor is it known what `(other)` is
/// of.
bool may_hide(amounts const& sample, std::string const& label) {
    return sample.contains(std::string{other_label}) &&
           (label == other_label || !sample.contains(label));
}

std::set<std::string> labels_of(metric const& labelled) {
    std::set<std::string> labels;
    auto const note = [&](cell const& sample) {
        for (auto const& [label, amount] : amounts_in(sample).value_or(amounts{}))
            labels.insert(label);
    };
    note(labelled.first);
    std::ranges::for_each(labelled.cells, note);
    return labels;
}

std::vector<metric> counters_of(metric const& labelled, std::vector<key_label> const& wanted) {
    std::vector<std::optional<amounts>> samples;
    samples.reserve(labelled.numbers.size());
    for (std::size_t i = 0; i < labelled.numbers.size(); ++i)
        samples.push_back(amounts_in(labelled.sample(i)));
    auto const first_call = amounts_in(labelled.first);
    std::vector<std::optional<amounts>> later_calls(labelled.later_first_calls.size());
    std::ranges::transform(labelled.later_first_calls, later_calls.begin(), amounts_in);

    std::vector<metric> counters;
    for (auto const& one : wanted) {
        if (one.key != labelled.key) continue;
        std::string const& label = one.label;
        auto const amount_of = [&](std::optional<amounts> const& sample) {
            if (!sample || may_hide(*sample, label)) return cell{};
            return real_cell(sample->contains(label) ? sample->at(label) : 0);
        };
        bool const is_hidden = std::ranges::any_of(
            samples, [&](auto const& sample) { return sample && may_hide(*sample, label); });
        metric& counter =
            counters.emplace_back(metric{.key = label_name(labelled, label),
                                         .unit = labelled.unit,
                                         .combines_as = kind::counter,
                                         .higher_is_better = labelled.higher_is_better,
                                         .traits = labelled.traits,
                                         .pass = labelled.pass,
                                         .iterations = labelled.iterations,
                                         .first = amount_of(first_call),
                                         .round_sizes = labelled.round_sizes,
                                         .why_missing = labelled.why_missing,
                                         .left_out = labelled.left_out,
                                         .from = labelled.from,
                                         .labelled = labelled.key});
        for (auto const& call : later_calls) counter.later_first_calls.push_back(amount_of(call));
        // The samples that kept the label are those in which it came early, so they are no fair
        // draw.
        if (is_hidden)
            counter.why_missing = "there were too many labels, and (other) may hold this one";
        for (auto const& sample : samples) counter.add(is_hidden ? cell{} : amount_of(sample));
        auto const is_whole = [](double number) { return number == std::floor(number); };
        if (counter.unit != "s" && std::ranges::all_of(counter.known(), is_whole))
            counter.type = value_class::integer;
    }
    return counters;
}

} // namespace

bool has_figure(result const& of, std::string const& name) {
    auto const [key, part, label] = figure_named(name, of);
    if (key == nullptr || key->type != value_class::tally) return key_for(of, name) != nullptr;
    return label ? labels_of(*key).contains(*label) : part == figure_part::samples;
}

std::vector<std::string> expand_labels(std::string const& name,
                                       std::vector<result*> const& results) {
    std::map<std::string, key_label> found;
    bool stands = true;
    for (auto const* const measured : results) {
        auto const [key, part, wanted] = figure_named(name, *measured);
        if (key == nullptr || key->type != value_class::tally) continue;
        if (!wanted && part != figure_part::samples) continue;
        stands = part != figure_part::samples;
        for (auto const& label : wanted ? std::set{*wanted} : labels_of(*key))
            found[label_name(*key, label)] = {key->key, label};
        // No label on either side is no change.
        if (found.empty() && measured == results.back())
            found[label_name(*key, std::string{other_label})] = {key->key,
                                                                 std::string{other_label}};
    }
    std::vector<std::string> names;
    std::vector<key_label> labels;
    for (auto const& [own, label] : found) {
        names.push_back(own);
        labels.push_back(label);
    }
    for (auto* const measured : results) add_label_keys(*measured, labels);
    return stands ? std::vector{name} : names;
}

void add_label_keys(result& to, std::vector<key_label> const& wanted) {
    if (wanted.empty()) return;
    for (std::size_t i = 0, stored = to.metrics.size(); i < stored; ++i) {
        if (to.metrics[i].type != value_class::tally) continue;
        for (auto& counter : counters_of(to.metrics[i], wanted)) {
            if (to.find(counter.key) == nullptr) to.metrics.push_back(std::move(counter));
        }
    }
    derive_keys(to);
}

} // namespace runsheet::detail::analyzer
