#pragma once
// One label of labelled values as a counter of its own, which is named `key[label]`.
#include "model/selection.hpp"

#include <runsheet/results/label_figures.hpp>

#include <map>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// The sum of each label over all samples, in byte order.
std::map<std::string, double> sums_by_label(metric const& labelled);

/// For one iteration, the largest first.
std::vector<label_figure> figures_by_label(metric const& labelled);

std::string label_key(metric const& labelled, std::string const& label);

/// `ops[a]` for `per_iter_ops[a]` and for `first_ops[a]`, as the table spells them. Any other name
/// stands for itself.
std::string counter_behind(std::string const& given, result_list const& results);

/// What `--key` asked for, in terms of counters.
struct expanded_keys {
    /// Labelled values are replaced by a name for each label that any result has.
    std::vector<std::string> all;
    std::vector<std::string> of_labels;
};

expanded_keys expand_labels(std::vector<std::string> const& names, result_list const& results);

/// Adds these names of labels as counters. One is 0 in a sample that lacks its label.
void add_label_keys(result& to, std::vector<std::string> const& names);

} // namespace runsheet::detail::analyzer
