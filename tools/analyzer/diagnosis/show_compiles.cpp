#include "diagnosis/show_compiles.hpp"

#include "diagnosis/fact_pairs.hpp"
#include "model/grouped.hpp"
#include "output/rows.hpp"

#include <runsheet/format/lists.hpp>
#include <runsheet/terminal/scaled.hpp>

#include <cmath>
#include <filesystem>
#include <map>
#include <set>
#include <tuple>

namespace runsheet::detail::analyzer {
namespace {

/// One fact of one experiment. With one input there is only the new side.
struct shown_fact : fact_pair {
    std::string id;

    [[nodiscard]] std::pair<double, double> change() const {
        return {std::abs(newer.time.value_or(0) - older.time.value_or(0)),
                std::abs(newer.count.value_or(0) - older.count.value_or(0))};
    }
};

/// The first columns of a fact's row. The names of the rest follow the inputs and the format.
struct fact_place {
    std::string id, topic, what, function, file;
    cell line;
};
BOOST_DESCRIBE_STRUCT(fact_place, (), (id, topic, what, function, file, line))

/// Turns the facts of all experiments into tables.
class fact_tables {
public:
    fact_tables(bool has_old, bool has_ids) : has_old_{has_old}, has_ids_{has_ids} {}

    [[nodiscard]] table for_programs(std::vector<shown_fact> const& all) const {
        table rows;
        for (auto const& pair : all) {
            compile_fact const& fact = pair.newer;
            fact_place const place{pair.id,       name_of(fact.topic), fact.what,
                                   fact.function, fact.file,           whole_cell(fact.line)};
            rows.add(with_figures(entries_of(place), pair, "_s"));
        }
        return rows;
    }

    void add_for_people(std::vector<shown_fact> const& all, answer& to) const {
        constexpr std::size_t most = 10;
        std::size_t left_out = 0;
        for (auto const& [topic, pairs] :
             grouped(all, [](shown_fact const& pair) { return pair.newer.topic; })) {
            table& rows = to.tables.emplace_back();
            std::map<std::string, std::size_t> shown;
            for (auto const& pair : pairs) {
                if (++shown[pair.id] > most) {
                    ++left_out;
                    continue;
                }
                entries row{{"id", text_cell(has_ids_ ? pair.id : "")},
                            {name_of(topic), brief(pair.newer.what)},
                            {"place", text_cell(place_of(pair.newer))}};
                rows.add(with_figures(std::move(row), pair, ""));
            }
            auto columns = rows.columns();
            std::erase_if(columns, [](table_heading const& column) { return column.types == 0; });
            rows.show_only(columns);
        }
        if (left_out != 0)
            to.notes.push_back("Smaller rows left out: " + std::to_string(left_out) +
                               ". --format csv has them all.");
    }

private:
    static std::string brief(std::string const& text) {
        constexpr std::size_t most = 120;
        return text.size() <= most ? text
                                   : text.substr(0, text.rfind(' ', most)).substr(0, most) + "...";
    }

    static std::string place_of(compile_fact const& fact) {
        if (fact.file.empty()) return fact.function;
        std::string const place = std::filesystem::path{fact.file}.filename().string() + ':' +
                                  cell_text(whole_cell(fact.line));
        return fact.topic == compile_topic::frame ? place : place + " in " + fact.function;
    }

    [[nodiscard]] entries with_figures(entries row, shown_fact const& pair,
                                       std::string const& suffix) const {
        std::string const latest = has_old_ ? "new_" : "";
        if (has_old_)
            row.push_back({"old_count", whole_cell(pair.older.count), {}, notation::exact});
        row.push_back({latest + "count", whole_cell(pair.newer.count), {}, notation::exact});
        if (has_old_) row.push_back({"old_time" + suffix, real_cell(pair.older.time), "s"});
        row.push_back({latest + "time" + suffix, real_cell(pair.newer.time), "s"});
        row.push_back({"note", text_cell(pair.newer.note), {}, notation::note});
        return row;
    }

    bool has_old_;
    bool has_ids_;
};

std::string totals_of(compile_record const& record) {
    double seconds = 0;
    for (auto const& row : record.compiles)
        seconds += number_of(value_in(row, "compile_time_s")).value_or(0);
    if (!record.has_all_compiles())
        return "only " + std::to_string(record.compiles.size()) + " of " +
               cell_text(whole_cell(record.counted_compiles)) +
               " compiles have their rows here, so give the whole folder";
    if (record.compiles.empty()) return "no compile";
    return count_of(record.compiles.size(), "compile") + " in " + scaled(seconds, "s") +
           (record.has_all_breaks() ? ", with " + count_of(record.breaks.size(), "graph break")
                                    : ", with no full record of graph breaks");
}

} // namespace

answer show_compiles(compile_rows const* older, compile_rows const& newer, bool for_people) {
    auto const after = newer.latest();
    auto before = older != nullptr ? older->latest() : decltype(after){};
    // Two scripts, or a script and a log, need not have one name.
    if (before.size() == 1 && after.size() == 1)
        before = {{after.begin()->first, before.begin()->second}};
    answer reply;
    std::vector<shown_fact> all;
    std::set<std::string> ids;
    compile_record const nothing;
    auto const is_idle = [](compile_record const& record) {
        return record.compiles.empty() && record.breaks.empty() && record.has_all_compiles();
    };
    for (auto const& [id, record] : after) {
        auto const earlier = before.extract(id);
        if (older != nullptr && !earlier) {
            reply.notes.push_back("Only the new side has " + id + '.');
            continue;
        }
        compile_record const& old_record = earlier ? *earlier.mapped() : nothing;
        if (is_idle(*record) && is_idle(old_record)) continue;
        ids.insert(id);
        for (auto const& pair : pair_facts(old_record, *record)) all.push_back({pair, id});
        reply.notes.push_back(id + ": " + totals_of(*record) +
                              (earlier ? "; before, " + totals_of(old_record) : "") + '.');
    }
    for (auto const& [id, record] : before)
        reply.notes.push_back("Only the old side has " + id + '.');
    if (reply.notes.empty()) reply.notes.emplace_back("Nothing was compiled.");
    auto left_out = newer.earlier_runs();
    if (older != nullptr) left_out.merge(older->earlier_runs());
    if (!left_out.empty())
        reply.notes.push_back("Earlier results are left out. --where run=NAME chooses one of " +
                              first_few(left_out) + '.');

    std::multimap<std::tuple<compile_topic, std::string, double, double>, shown_fact const*> ranked;
    for (auto const& pair : all)
        ranked.emplace(
            std::tuple{pair.newer.topic, pair.id, -pair.change().first, -pair.change().second},
            &pair);
    std::vector<shown_fact> ordered;
    ordered.reserve(all.size());
    for (auto const& [rank, pair] : ranked) ordered.push_back(*pair);
    fact_tables const tables{older != nullptr, ids.size() > 1};
    for_people ? tables.add_for_people(ordered, reply)
               : reply.tables.push_back(tables.for_programs(ordered));
    return reply;
}

} // namespace runsheet::detail::analyzer
