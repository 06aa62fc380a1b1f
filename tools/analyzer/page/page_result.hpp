#pragma once
// What the page is told of one result.
#include "page/page_data.hpp"

namespace runsheet::detail::analyzer {

/// Of one that is not the latest, the page needs only a figure for each key.
page_result result_for_page(result of, bool latest);

page_costs costs_for_page(result const& of);

} // namespace runsheet::detail::analyzer
