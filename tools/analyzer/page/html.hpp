#pragma once
// `runsheet html`: one page with its data, its script and its plotting library inside.
#include "judge/comparison.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail::analyzer {

/// The files that the build embeds. `chart_library` is empty where it was not installed.
struct page_parts {
    std::string_view body;
    std::string_view style;
    std::string_view script;
    std::string_view chart_library;
};

/// The flags of `html`.
struct html_options {
    std::string output = "report.html";
    std::string title{};
    std::vector<std::string> old_paths{};
    compare_options compare{};
};

answer write_html(input const& from, html_options const& options, page_parts const& parts);

} // namespace runsheet::detail::analyzer
