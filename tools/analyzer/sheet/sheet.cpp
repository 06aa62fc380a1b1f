#include "sheet/sheet.hpp"
#include "model/grouped.hpp"

#include "tables/sheet_row.hpp"

#include <runsheet/format/lists.hpp>
#include <runsheet/results/table_row.hpp>

#include <range/v3/view/map.hpp>
#include <range/v3/view/transform.hpp>

#include <map>
#include <set>

namespace runsheet::detail::analyzer {
namespace {

/// The rows that a run prints, for any results.
class overview {
public:
    void add(table& to, result const& measured) {
        runs_.insert(measured.run);
        std::size_t const position = count_++;
        table_row const shown{measured};
        entries row{{"id", measured.id}, {"status", name_of(measured.how)}, {"run", measured.run}};
        std::set<std::string> taken{"id", "status", "run"};
        for (auto const& one : shown.cells) {
            std::string name = one.heading;
            while (!taken.insert(name).second) name += '\'';
            bool const is_label = !is_null(value_in(measured.labels, one.heading));
            if (is_label) ++labels_[{name, one.text}];
            if (one.worth_a_column && !is_label) wanted_.insert(name);
            row.push_back({name, one.text, {}, notation::figure});
        }
        to.add(row);
        if (!shown.cells.empty()) ++rows_with_cells_;
        if (measured.how != status::ok)
            notes_.emplace(position, note{measured.id, cause_of(measured)});
        std::vector<std::string> labels;
        labels.reserve(shown.below.size());
        for (auto const& [name, amount] : shown.below) labels.push_back(name + ' ' + amount);
        if (!labels.empty()) notes_.emplace(position, note{measured.id, joined(labels)});
        for (auto const& text : shown.notes) notes_.emplace(position, note{measured.id, text});
    }

    void remove(std::size_t position) { notes_.erase(position); }

    void apply(answer& to) {
        table& rows = to.tables.front();
        if (runs_.size() > 1) wanted_.insert("run");
        for (auto const& [label, rows_with_it] : labels_) {
            if (rows_with_it != rows_with_cells_) wanted_.insert(label.first);
        }
        auto all = rows.columns();
        std::erase_if(all, [&](table_heading const& one) { return !wanted_.contains(one.name); });
        rows.show_only(all);
        for (auto const& [text, alike] : grouped(notes_ | ranges::views::values, &note::text))
            to.notes.push_back(first_few(alike | ranges::views::transform(&note::id), 1) + ": " +
                               text);
        to.notes.emplace_back(
            "Means for one iteration. For every column, give --columns '*' or --format csv.");
    }

private:
    struct note {
        std::string id;
        std::string text;
    };

    /// How many rows have each name and value. A label that all share gets no column.
    std::map<std::pair<std::string, std::string>, std::size_t> labels_;
    std::set<std::string> wanted_{"id", "status"};
    std::set<std::string> runs_;
    std::multimap<std::size_t, note> notes_; ///< By the position of their result.
    std::size_t count_ = 0;
    std::size_t rows_with_cells_ = 0; ///< A failure has none.
};

} // namespace

answer make_sheet(input const& from, sheet_options const& options) {
    answer reply;
    table& rows = reply.tables.emplace_back();
    bool const brief = options.columns.empty() && options.for_people;
    overview shown;
    entries row;
    auto const keep = [&](result const& measured) {
        if (brief) return shown.add(rows, measured);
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
