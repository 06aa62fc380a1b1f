#pragma once
// Results, samples and events as the tables that SQLite and ClickHouse both get.
#include "loading/load.hpp"
#include "output/table.hpp"
#include "tables/sheet_row.hpp"

#include <runsheet/format/sha256.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// Every table's first column. It is the same whenever the same row is loaded.
inline constexpr char const* row_id_column = "row_id";

/// A column's type in a database; `unknown` while it has only nulls.
enum class sql_type : std::uint8_t { unknown, integer, real, text };

sql_type type_of(std::string const& table_name, table_heading const& column);

/// All that some files hold, by table.
class relations {
public:
    std::map<std::string, table> tables;

    /// There may be no paths. Events get their ids only if the rows `are_kept`.
    relations(std::vector<std::string> const& paths, bool with_samples, bool are_kept)
        : with_samples_{with_samples} {
        auto const empty_table = [&](char const* name, entries row) {
            row.insert(row.begin(), {row_id_column, {}});
            for (auto& field : row) field.value = {};
            tables[name].add(row);
            tables[name].remove_row(0);
        };
        empty_table("results", sheet_row({}));
        empty_table("samples", sample_row({}, "", 0));
        if (paths.empty()) return;
        load(paths, {.on_result = [this](result const& measured) { add(measured); },
                     .on_event = [this](event logged, source const&) { add(std::move(logged)); },
                     .names_events = are_kept});
    }

private:
    static entries sample_row(result const& of, std::string const& pass, std::size_t index) {
        entries row{{"run", of.run},         {"id", of.id},
                    {"attempt", of.attempt}, {"status", name_of(of.how)},
                    {"pass", pass},          {"sample", count_cell(index)},
                    {"iterations", {}}};
        std::size_t const fixed = row.size();
        cell round;
        for (auto const& key : of.metrics) {
            if (key.pass != pass || key.reported) continue;
            row[fixed - 1].value = whole_cell(key.iterations);
            bool const taken =
                key.key == row_id_column || key.key == "sample_round" ||
                key.key.starts_with("metric_") ||
                std::ranges::count(std::span{row}.first(fixed), key.key, &entry::name) != 0;
            row.push_back({(taken ? "metric_" : "") + key.key, key.stored_sample(index), key.unit});
            if (is_null(round)) round = key.round_of(index);
        }
        row.push_back({"sample_round", round});
        return row;
    }

    void add(result const& measured) {
        std::string const id = short_digest(result_identity(measured));
        entries row = sheet_row(measured);
        row.insert(row.begin(), {row_id_column, id});
        tables["results"].add(row);
        if (!with_samples_) return;
        std::map<std::string, std::size_t, std::greater<>> counts;
        for (auto const& key : measured.metrics)
            counts[key.pass] = std::max(counts[key.pass], key.numbers.size());
        for (auto const& [pass, count] : counts) {
            for (std::size_t i = 0; i < count; ++i) {
                row = sample_row(measured, pass, i);
                row.insert(row.begin(), {row_id_column, id + '/' + pass + '/' + std::to_string(i)});
                tables["samples"].add(row);
            }
        }
    }

    void add(event row) {
        for (auto& one : row.values) {
            if (one.name == row_id_column) one.name = "event_" + one.name;
        }
        row.values.insert(row.values.begin(), {row_id_column, row.identity});
        bool const taken = row.table == "results" || row.table == "samples" ||
                           row.table.starts_with("sqlite_") || row.table.starts_with("runsheet_");
        tables[(taken ? "events_" : "") + row.table].add(row.values);
    }

    bool with_samples_;
};

} // namespace runsheet::detail::analyzer
