#include "tables/sheet_options.hpp"

#include "loading/result_store.hpp"
#include "model/names.hpp"
#include "model/runs.hpp"

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/filter.hpp>

#include <set>
#include <stdexcept>

namespace runsheet::detail::analyzer {

void choose_columns(table& rows, std::vector<std::string> const& patterns) {
    auto const all = rows.columns();
    std::vector<table_heading> chosen;
    std::set<std::size_t> taken;
    for (auto const& pattern : patterns) {
        auto const found = all | ranges::views::filter([&](auto const& heading) {
                               return name_matches(pattern, heading.name);
                           }) |
                           ranges::to_vector;
        if (found.empty()) {
            throw std::invalid_argument{"--columns: there is no column " + pattern +
                                        "; the first line of --format csv names them all"};
        }
        for (auto const& heading : found) {
            if (taken.insert(heading.slot).second) chosen.push_back(heading);
        }
    }
    rows.show_only(chosen);
}

void each_chosen(input const& from, bool latest, result_consumer const& into) {
    if (!latest) {
        load_results(from, into);
        return;
    }
    result_store const all{from};
    for (auto const* const measured : latest_of(all.outlines())) into.keep(all.whole(measured));
}

} // namespace runsheet::detail::analyzer
