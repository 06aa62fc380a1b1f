#include "compare/compare.hpp"

#include <stdexcept>
#include <utility>

namespace runsheet::detail::analyzer {

answer compare(input const& from, compare_options const& options) {
    result_store before{{{from.paths.front()}, from.chosen}};
    if (from.paths.size() == 1) {
        if (auto within = compare_within(before, options)) return std::move(*within);
        throw std::invalid_argument{from.paths.front() +
                                    " has no earlier run to compare with; give OLD and NEW"};
    }
    result_store after{{{from.paths.back()}, from.chosen}};
    return compare_stores(before, after, options);
}

} // namespace runsheet::detail::analyzer
