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

/// What `--key` asked for, in terms of counters.
struct expanded_keys {
    /// Labelled values are replaced by a name for each label that any result has.
    std::vector<std::string> all;
    std::vector<key_label> of_labels;
};

expanded_keys expand_labels(std::vector<std::string> const& names, result_list const& results);

/// Adds these labels as counters. One is 0 in a sample that lacks its label.
void add_label_keys(result& to, std::vector<key_label> const& wanted);

} // namespace runsheet::detail::analyzer
