#include "loading/labelled_keys.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>
#include <string_view>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

constexpr std::string_view first_prefix = "first_";

using amounts = label_sums;

/// Empty for a null. An amount that is null is NaN.
std::optional<amounts> amounts_in(cell const& sample) {
    auto const* const held = std::get_if<label_amounts>(&sample);
    if (held == nullptr) return std::nullopt;
    amounts found;
    for (auto const& [label, amount] : held->amounts)
        found[label] += number_of(amount).value_or(std::numeric_limits<double>::quiet_NaN());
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

std::vector<metric> counters_of(metric const& labelled, std::vector<std::string> const& names) {
    std::vector<std::optional<amounts>> samples;
    samples.reserve(labelled.numbers.size());
    for (std::size_t i = 0; i < labelled.numbers.size(); ++i)
        samples.push_back(amounts_in(labelled.sample(i)));
    auto const first_call = amounts_in(labelled.first);

    std::vector<metric> counters;
    for (auto const& name : names) {
        if (!name.starts_with(labelled.key + '[')) continue;
        std::string const label =
            name.substr(labelled.key.size() + 1, name.size() - labelled.key.size() - 2);
        auto const amount_of = [&](std::optional<amounts> const& sample) {
            if (!sample || may_hide(*sample, label)) return cell{};
            return real_cell(sample->contains(label) ? sample->at(label) : 0);
        };
        bool const is_hidden = std::ranges::any_of(
            samples, [&](auto const& sample) { return sample && may_hide(*sample, label); });
        metric& counter =
            counters.emplace_back(metric{.key = name,
                                         .unit = labelled.unit,
                                         .combines_as = kind::counter,
                                         .higher_is_better = labelled.higher_is_better,
                                         .traits = labelled.traits,
                                         .pass = labelled.pass,
                                         .iterations = labelled.iterations,
                                         .first = amount_of(first_call),
                                         .round_sizes = labelled.round_sizes,
                                         .why_missing = labelled.why_missing,
                                         .left_out = labelled.left_out});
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

std::vector<amounts> samples_of(metric const& labelled) {
    std::vector<amounts> samples;
    for (auto const& sample : labelled.cells) {
        if (auto held = amounts_in(sample)) samples.push_back(*std::move(held));
    }
    return samples;
}

} // namespace

std::map<std::string, double> sums_by_label(metric const& labelled) {
    amounts sums;
    for (auto const& [label, each] : by_label(samples_of(labelled)))
        sums[label] = std::accumulate(each.begin(), each.end(), 0.0);
    return sums;
}

std::vector<label_figure> figures_by_label(metric const& labelled) {
    if (!labelled.iterations) return {};
    return label_figures(samples_of(labelled), *labelled.iterations);
}

std::string label_key(metric const& labelled, std::string const& label) {
    return labelled.key + '[' + label + ']';
}

std::string counter_behind(std::string const& given, result_list const& results) {
    if (!given.ends_with(']') || key_among(results, given.substr(0, given.find('['))) != nullptr)
        return given;
    for (std::string_view const prefix : {first_prefix, per_iteration_prefix.view()}) {
        if (given.starts_with(prefix)) return given.substr(prefix.size());
    }
    return given;
}

expanded_keys expand_labels(std::vector<std::string> const& names, result_list const& results) {
    std::vector<std::string> all, of_labels;
    for (auto const& given : names) {
        std::string const name = counter_behind(given, results);
        bool const is_first = name != given && given.starts_with(first_prefix);
        std::set<std::string> found;
        std::optional<std::string> if_empty; // No label on either side is no change.
        for (auto const* const measured : results) {
            metric const* const key = measured->find(name.substr(0, name.find('[')));
            if (key == nullptr || key->type != value_class::tally) continue;
            if (name == key->key) if_empty = label_key(*key, std::string{other_label});
            for (auto const& label : labels_of(*key)) {
                if (name == key->key || name == label_key(*key, label))
                    found.insert(label_key(*key, label));
            }
        }
        if (found.empty() && if_empty) found.insert(*if_empty);
        if (found.empty() || is_first) {
            all.push_back(given);
        } else {
            all.insert(all.end(), found.begin(), found.end());
        }
        of_labels.insert(of_labels.end(), found.begin(), found.end());
    }
    return {all, of_labels};
}

void add_label_keys(result& to, std::vector<std::string> const& names) {
    if (names.empty()) return;
    for (std::size_t i = 0, stored = to.metrics.size(); i < stored; ++i) {
        if (to.metrics[i].type != value_class::tally) continue;
        for (auto& counter : counters_of(to.metrics[i], names)) {
            if (to.find(counter.key) == nullptr) to.metrics.push_back(std::move(counter));
        }
    }
    derive_keys(to);
}

} // namespace runsheet::detail::analyzer
