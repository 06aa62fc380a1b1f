#pragma once
// `runsheet sheet`: a row for each experiment and run.
#include <runsheet/report/history.hpp>
#include <runsheet/report/runs.hpp>
#include <runsheet/report/sheet_row.hpp>
#include <runsheet/report/table.hpp>
#include <runsheet/report/text.hpp>

#include <algorithm>
#include <map>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/filter.hpp>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace runsheet::detail::report {

inline void choose_columns(table& rows, std::vector<std::string> const& patterns) {
    auto const all = rows.columns();
    std::vector<table_heading> chosen;
    std::set<std::size_t> taken;
    for (auto const& pattern : patterns) {
        auto const found = all | ranges::views::filter([&](auto const& each) {
                               return name_matches(pattern, each.name);
                           }) |
                           ranges::to_vector;
        if (found.empty()) {
            throw std::invalid_argument{"--columns: there is no column " + pattern +
                                        "; the first line of --format csv names them all"};
        }
        for (auto const& each : found) {
            if (taken.insert(each.slot).second) chosen.push_back(each);
        }
    }
    rows.show_only(chosen);
}

/// One figure for each key, which is what fits in front of a person.
class overview {
public:
    void add(result const& each) {
        runs_.insert(each.run);
        if (each.how != status::ok) problems_[count_] = each.id + ": " + cause_of(each);
        ++count_;
        for (auto const& key : each.metrics) {
            if (!key.is_numeric() || key.combines_as == kind::counter) continue;
            wanted_.insert(key.headline().first + ('_' + key.key));
        }
    }

    void remove(std::size_t position) { problems_.erase(position); }

    void apply(answer& to) const {
        table& rows = to.tables.front();
        auto all = rows.columns();
        std::erase_if(all, [&](table_heading const& each) {
            if (each.name == "id" || each.name == "status") return false;
            return each.name == "run" ? runs_.size() < 2
                                      : !wanted_.contains(each.name) || !each.nonzero;
        });
        rows.show_only(all);
        for (auto const& [position, text] : problems_) to.notes.push_back(text);
        to.notes.emplace_back("For every column, give --columns '*' or --format csv.");
    }

private:
    std::set<std::string> wanted_{"samples", "compile_time_s", std::string{"std_"} + wall_key};
    std::set<std::string> runs_;
    std::map<std::size_t, std::string> problems_;
    std::size_t count_ = 0;
};

struct sheet_options {
    std::vector<std::string> columns{};
    bool latest = false;
    bool for_people = false;
};

inline void each_chosen(input const& from, bool latest, result_consumer const& into) {
    if (!latest) return load_results(from, into);
    history const all{from};
    for (auto const* const each : latest_of(all.outlines())) into.keep(all.whole(each));
}

inline answer make_sheet(input const& from, sheet_options const& options) {
    answer made;
    table& rows = made.tables.emplace_back();
    bool const brief = options.columns.empty() && options.for_people;
    overview summary;
    entries row;
    auto const keep = [&](result const& each) {
        fill_sheet_row(row, each);
        rows.add(row);
        if (brief) summary.add(each);
    };
    auto const withdraw = [&](std::size_t place) {
        rows.remove_row(place);
        summary.remove(place);
    };
    each_chosen(from, options.latest, {keep, withdraw});
    if (brief) summary.apply(made);
    if (!options.columns.empty()) choose_columns(rows, options.columns);
    return made;
}

} // namespace runsheet::detail::report
