#include "judge/finding_rows.hpp"

#include "model/grouped.hpp"
#include "output/rows.hpp"

#include <runsheet/format/lists.hpp>

#include <range/v3/view/addressof.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/reverse.hpp>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <string>

namespace runsheet::detail::analyzer {
namespace {

/// GitHub refuses a comment of over 65,536 characters.
constexpr std::size_t most_posted_characters = 25'000;

/// What a row says, however it is shown.
struct row_facts {
    std::string id, key;
    amount old{}, new_{};
    std::optional<double> ratio{};
    std::optional<change_range> bounds{};
    std::string verdict{};
    std::string note{};
};

/// A row for programs.
struct comparison_row {
    std::string id, key;
    amount old, new_, ratio, ratio_low, ratio_high;
    std::string verdict;
    note_text note;
};
BOOST_DESCRIBE_STRUCT(comparison_row, (),
                      (id, key, old, new_, ratio, ratio_low, ratio_high, verdict, note))

/// A row for people.
struct readable_row {
    std::string id, key;
    amount old, new_;
    figure_text change, interval;
    std::string verdict;
    note_text note;
};
BOOST_DESCRIBE_STRUCT(readable_row, (), (id, key, old, new_, change, interval, verdict, note))

entries entries_for(row_facts const& row, bool for_people) {
    std::optional<double> low, high;
    if (row.bounds) {
        low = std::exp(row.bounds->low);
        high = std::exp(row.bounds->high);
    }
    if (for_people) {
        return entries_of(
            readable_row{row.id,
                         row.key,
                         row.old,
                         row.new_,
                         {row.ratio ? change_text(*row.ratio) : ""},
                         {low && high ? change_text(*low) + " to " + change_text(*high) : ""},
                         row.verdict,
                         {row.note}});
    }
    auto const ratio = [](std::optional<double> value) {
        return amount{value, {}, notation::ratio};
    };
    return entries_of(comparison_row{row.id,
                                     row.key,
                                     row.old,
                                     row.new_,
                                     ratio(row.ratio),
                                     ratio(low),
                                     ratio(high),
                                     row.verdict,
                                     {row.note}});
}

row_facts facts_of(finding const& row) {
    return {row.id,        row.key,        {row.old_value, row.unit}, {row.new_value, row.unit},
            ratio_of(row), bounds_of(row), verdict_name(row.outcome), row.note};
}

/// A row for each time or asked key, over at least `fewest` experiments that have a ratio for it.
/// They share their machine's drift, so their errors do not cancel, and the bounds are averaged as
/// the ratios are.
std::vector<row_facts> geomeans_of(std::vector<finding> const& findings, std::size_t fewest) {
    auto const by_key =
        grouped(findings | ranges::views::addressof | ranges::views::filter([](finding const* row) {
                    return row->matters_as == role::main && !row->is_count && !is_equal(*row) &&
                           ratio_of(*row) > 0;
                }),
                &finding::key);
    std::vector<row_facts> rows;
    for (auto const& [key, members] : by_key | ranges::views::reverse) {
        if (members.size() < fewest) continue;
        auto const count = static_cast<double>(members.size());
        double change = 0;
        std::optional<change_range> bounds = change_range{};
        for (auto const* const member : members) {
            change += std::log(ratio_of(*member).value_or(1)) / count;
            auto const own = bounds_of(*member);
            if (!own) bounds.reset();
            if (bounds && own)
                *bounds = {bounds->low + own->low / count, bounds->high + own->high / count};
        }
        rows.push_back({.id = "GEOMEAN",
                        .key = key,
                        .ratio = std::exp(change),
                        .bounds = bounds,
                        .note = "of " + std::to_string(members.size()) + " in common"});
    }
    return rows;
}

bool calls_for_attention(finding const& row, gate_options const& options) {
    return has_moved(row) || row.is_worrying || row.outcome == verdict::newly_failing ||
           row.outcome == verdict::missing || row.outcome == verdict::fixed ||
           (options.strict &&
            (row.outcome == verdict::unsure || row.outcome == verdict::not_comparable));
}

void add_table(answer& to, std::vector<row_facts> const& rows, output_format format) {
    table& shown = to.tables.emplace_back();
    std::size_t characters = 0;
    for (auto const& row : rows) {
        characters += 100 + row.id.size() + row.key.size() + row.note.size();
        if (format == output_format::markdown && characters > most_posted_characters) {
            return shown.add(
                entries_for({.id = "and " + count_of(rows.size() - shown.size(), "more row"),
                             .key = "",
                             .note = "--format csv has them all"},
                            true));
        }
        shown.add(entries_for(row, is_for_people(format)));
    }
}

} // namespace

void add_tables(answer& to, std::vector<finding> const& findings, gate_options const& options) {
    bool const folds = options.format == output_format::markdown;
    std::vector<row_facts> first, rest;
    for (auto const& row : findings) {
        bool const stands_out = calls_for_attention(row, options);
        bool const is_detail = row.matters_as == role::declared && row.asked_as.empty() &&
                               row.outcome == verdict::unchanged && !row.lacks_runs;
        if (is_equal(row) || (is_detail && options.format == output_format::table)) continue;
        (folds && stands_out ? first : rest).push_back(facts_of(row));
    }
    if (folds) {
        to.fold_title =
            rest.empty() ? "Notes" : count_of(rest.size(), first.empty() ? "row" : "other row");
        add_table(to, first, options.format);
    }
    std::ranges::move(geomeans_of(findings, is_for_people(options.format) ? 2 : 1),
                      std::back_inserter(rest));
    add_table(to, rest, options.format);
}

} // namespace runsheet::detail::analyzer
