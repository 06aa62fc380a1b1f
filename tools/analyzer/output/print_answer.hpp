#pragma once
// A command's tables and notes in each format.
#include "output/table.hpp"

#include <boost/describe/enum.hpp>

#include <cctype>
#include <string>

namespace runsheet::detail::analyzer {

BOOST_DEFINE_ENUM_CLASS(output_format, table, csv, jsonl, markdown)

constexpr bool is_for_people(output_format format) {
    return format == output_format::table || format == output_format::markdown;
}

std::string shown(shown_cell const& of);

std::string aligned_text(table const& rows, std::size_t width);

/// In the formats for programs, notes go to standard error.
void print_answer(answer const& said, output_format format);

} // namespace runsheet::detail::analyzer
