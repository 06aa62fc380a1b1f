#include "sheet/sheet.hpp"

#include "loading/labelled_keys.hpp"
#include "tables/sheet_row.hpp"

#include <runsheet/format/lists.hpp>

#include <map>
#include <set>

namespace runsheet::detail::analyzer {
namespace {

/// One figure for each key, which is what fits in front of a person.
class overview {
public:
    void add(result const& measured) {
        runs_.insert(measured.run);
        std::size_t const position = count_++;
        if (measured.how != status::ok)
            notes_.emplace(position, measured.id + ": " + cause_of(measured));
        wanted_.insert("std_" + measured.time_key);
        if (measured.time_key != wall_key) clocks_.emplace(measured.time_key, measured.id);
        for (auto const& key : measured.metrics) {
            // A compiler's work is all in the first call.
            if (key.is_count() && has(key.traits, trait::repeats_exactly) &&
                !measured.is_one_call())
                wanted_.insert("first_" + key.key);
            if (key.type == value_class::tally && measured.how == status::ok)
                note_labels(position, measured.id, key);
            if (!key.is_numeric() || key.combines_as == kind::counter) continue;
            auto const [figure, value] = key.headline();
            wanted_.insert(figure + ('_' + key.key));
            if (has(key.traits, trait::sums_kernels))
                gpu_times_[figure + ('_' + key.key)] = key.is_device_time();
            // Or what is rare would not show.
            if (value == 0 && key.summary().max > 0) wanted_.insert("max_" + key.key);
        }
    }

    void remove(std::size_t position) { notes_.erase(position); }

    void apply(answer& to) const {
        table& rows = to.tables.front();
        auto all = rows.columns();
        std::erase_if(all, [&](table_heading const& heading) {
            if (heading.name == "id" || heading.name == "status") return false;
            return heading.name == "run" ? runs_.size() < 2
                                         : !wanted_.contains(heading.name) || !heading.nonzero;
        });
        // The GPU's time that is judged comes before its other times.
        auto const gpu = std::ranges::find_if(
            all, [&](table_heading const& heading) { return gpu_times_.contains(heading.name); });
        std::stable_partition(gpu, all.end(), [&](table_heading const& heading) {
            return gpu_times_.contains(heading.name) && gpu_times_.at(heading.name);
        });
        rows.show_only(all);
        for (auto const& [position, text] : notes_) to.notes.push_back(text);
        for (auto const& [key, id] : clocks_)
            to.notes.push_back("The time of " + id + ", and any others with that clock, is " + key +
                               '.');
        to.notes.emplace_back("For every column, give --columns '*' or --format csv.");
    }

private:
    void note_labels(std::size_t position, std::string const& id, metric const& key) {
        std::vector<std::string> parts;
        for (auto const& figure : figures_by_label(key))
            parts.push_back(figure.label + ' ' + figure.text(key.unit));
        if (!parts.empty())
            notes_.emplace(position,
                           id + ", " + per_iteration_name(key.key) + ": " + first_few(parts, 5));
    }

    std::set<std::string> wanted_{"samples", "compile_time_s"};
    std::map<std::string, std::string> clocks_; ///< With the first id that is timed by each.
    std::map<std::string, bool> gpu_times_;     ///< With whether each is the one that is judged.
    std::set<std::string> runs_;
    std::multimap<std::size_t, std::string> notes_; ///< By the position of their result.
    std::size_t count_ = 0;
};

} // namespace

answer make_sheet(input const& from, sheet_options const& options) {
    answer reply;
    table& rows = reply.tables.emplace_back();
    bool const brief = options.columns.empty() && options.for_people;
    overview summary;
    entries row;
    auto const keep = [&](result const& measured) {
        fill_sheet_row(row, measured);
        rows.add(row);
        if (brief) summary.add(measured);
    };
    auto const withdraw = [&](std::size_t place) {
        rows.remove_row(place);
        summary.remove(place);
    };
    each_chosen(from, options.latest, {keep, withdraw});
    if (brief) summary.apply(reply);
    if (!options.columns.empty()) choose_columns(rows, options.columns);
    return reply;
}

} // namespace runsheet::detail::analyzer
