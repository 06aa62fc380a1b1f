#pragma once
// One label of labelled values as a counter of its own, which is named `key[label]`.
#include "model/figure.hpp"
#include "model/selection.hpp"

#include <runsheet/results/label_figures.hpp>

#include <map>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// One label of some labelled values.
struct key_label {
    std::string key;
    std::string label;
};

/// Whether `--key` finds anything by that name, be it labelled values or one label that they have.
bool has_figure(result const& of, std::string const& name);

/// The counters that a name of labelled values or of one label stands for, which it adds to the
/// results. Any other name stands for itself.
std::vector<std::string> expand_labels(std::string const& name,
                                       std::vector<result*> const& results);

/// Adds these labels as counters. One is 0 in a sample that lacks its label.
void add_label_keys(result& to, std::vector<key_label> const& wanted);

} // namespace runsheet::detail::analyzer
