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

/// The sample had no room for the label, or else never saw it.
bool may_hide(amounts const& sample, std::string const& label) {
    return sample.contains(std::string{other_label}) && !sample.contains(label);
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
                                         .labelled = labelled.key});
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

expanded_keys expand_labels(std::vector<std::string> const& names, result_list const& results) {
    expanded_keys made;
    for (auto const& given : names) {
        std::map<std::string, key_label> found;
        std::map<std::string, key_label> if_empty; // No label on either side is no change.
        bool is_first_call = false;
        for (auto const* const measured : results) {
            auto const [key, part, wanted] = figure_named(given, *measured);
            if (key == nullptr || key->type != value_class::tally) continue;
            is_first_call = part == figure_part::first_call;
            if (!wanted && is_first_call) continue;
            std::string const other{other_label};
            if (!wanted) if_empty[label_name(*key, other)] = {key->key, other};
            for (auto const& label : labels_of(*key)) {
                if (wanted.value_or(label) == label)
                    found[label_name(*key, label)] = {key->key, label};
            }
        }
        if (found.empty()) found = if_empty;
        if (found.empty() || is_first_call) made.all.push_back(given);
        for (auto const& [name, one] : found) {
            if (!is_first_call) made.all.push_back(name);
            made.of_labels.push_back(one);
        }
    }
    return made;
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
