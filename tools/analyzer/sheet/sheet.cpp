#include "sheet/sheet.hpp"

#include "tables/sheet_row.hpp"

#include <runsheet/format/lists.hpp>
#include <runsheet/results/table_row.hpp>

#include <map>
#include <set>

namespace runsheet::detail::analyzer {
namespace {

/// The rows that a run prints, for any results.
class overview {
public:
    void add(table& to, result measured) {
        runs_.insert(measured.run);
        std::size_t const position = count_++;
        measured.labels.clear();
        table_row const shown{measured};
        entries row{{"id", measured.id}, {"status", name_of(measured.how)}, {"run", measured.run}};
        std::set<std::string> taken{"id", "status", "run"};
        for (auto const& one : shown.cells) {
            std::string name = one.heading;
            while (!taken.insert(name).second) name += '\'';
            if (one.worth_a_column) wanted_.insert(name);
            row.push_back({name, one.text, {}, notation::figure});
        }
        to.add(row);
        if (measured.how != status::ok)
            notes_.emplace(position, measured.id + ": " + cause_of(measured));
        std::vector<std::string> labels;
        labels.reserve(shown.below.size());
        for (auto const& [name, amount] : shown.below) labels.push_back(name + ' ' + amount);
        if (!labels.empty()) notes_.emplace(position, measured.id + ": " + joined(labels));
    }

    void remove(std::size_t position) { notes_.erase(position); }

    void apply(answer& to) {
        table& rows = to.tables.front();
        if (runs_.size() > 1) wanted_.insert("run");
        auto all = rows.columns();
        std::erase_if(all, [&](table_heading const& one) { return !wanted_.contains(one.name); });
        rows.show_only(all);
        for (auto const& [position, text] : notes_) to.notes.push_back(text);
        to.notes.emplace_back("Medians, with counters per iteration. For every column, give "
                              "--columns '*' or --format csv.");
    }

private:
    std::set<std::string> wanted_{"id", "status"};
    std::set<std::string> runs_;
    std::multimap<std::size_t, std::string> notes_; ///< By the position of their result.
    std::size_t count_ = 0;
};

} // namespace

answer make_sheet(input const& from, sheet_options const& options) {
    answer reply;
    table& rows = reply.tables.emplace_back();
    bool const brief = options.columns.empty() && options.for_people;
    overview shown;
    entries row;
    auto const keep = [&](result measured) {
        if (brief) return shown.add(rows, std::move(measured));
        fill_sheet_row(row, measured);
        rows.add(row);
    };
    auto const withdraw = [&](std::size_t place) {
        rows.remove_row(place);
        shown.remove(place);
    };
    each_chosen(from, options.latest, {keep, withdraw});
    if (brief) shown.apply(reply);
    if (!options.columns.empty()) choose_columns(rows, options.columns);
    return reply;
}

} // namespace runsheet::detail::analyzer
