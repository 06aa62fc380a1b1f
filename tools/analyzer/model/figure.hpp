#pragma once
// The figures of a result, and the names that users know them by.
#include "model/result.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace runsheet::detail::analyzer {

enum class figure_part : std::uint8_t { samples, first_call, compile_time };

/// What a name stands for in one result.
struct figure {
    metric const* key = nullptr; ///< Null if the result has no such figure.
    figure_part part = figure_part::samples;
    /// One label of `key`, until `add_label_keys` has made that a key of its own.
    std::optional<std::string> label{};
};

/// The only place that takes a name apart. A key of the result goes before any other reading.
figure figure_named(std::string_view name, result const& of);

/// The numbers that a figure is read from, or null. A counter's samples are read per iteration.
metric const* key_for(result const& of, std::string const& name);

/// `first_x`, or `first(x)` if the former is a key of one of these results.
std::string first_call_name(std::string const& key, result_list const& results);

std::string label_name(metric const& labelled, std::string const& label);

} // namespace runsheet::detail::analyzer
