#pragma once
// Results, samples and events as the tables that SQLite and ClickHouse both get.
#include <runsheet/metrics/compiles.hpp>
#include <runsheet/metrics/fusion_event.hpp>
#include <runsheet/metrics/gpu_details.hpp>
#include <runsheet/report/load.hpp>
#include <runsheet/report/sheet_row.hpp>
#include <runsheet/report/table.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace runsheet::detail::report {

/// Every table's first column. It is the same whenever the same row is loaded.
inline constexpr char const* row_id_column = "row_id";

enum class sql_type : std::uint8_t { unknown, integer, real, text };

/// For a column whose every value is null.
inline sql_type type_by_name(std::string const& table_name, std::string const& name) {
    auto const in = [&](auto const& schema) {
        auto const found = std::ranges::find(schema, name, &column::key);
        return found == schema.end() ? sql_type::unknown
               : found->type == value_class::text || found->type == value_class::tally
                   ? sql_type::text
               : found->type == value_class::integer || found->type == value_class::boolean
                   ? sql_type::integer
                   : sql_type::real;
    };
    sql_type const known = table_name == "compiles"  ? in(columns<CompileEvent>)
                           : table_name == "fusions" ? in(columns<FusionEvent>)
                           : table_name == "kernels" ? in(columns<KernelEvent>)
                                                     : sql_type::unknown;
    if (known != sql_type::unknown) return known;
    if (name == "attempt" || name == "cpus" || name == "iterations" || name == "samples" ||
        name == "isolated" || name == "after_cupti")
        return sql_type::integer;
    static std::set<std::string> const texts{
        "suite", "benchmark", "error",      "missing",    "warnings", "host",  "os",        "cpu",
        "gpu",   "compiler",  "build_type", "experiment", "phase",    "scope", "gpu_driver"};
    if (texts.contains(name)) return sql_type::text;
    bool const statistic = table_name == "results" && !key_in(name).empty() &&
                           !name.starts_with("first_") && !name.starts_with("last_") &&
                           !name.starts_with("sum_");
    return statistic || name == "timestamp" || name == "time" ? sql_type::real : sql_type::unknown;
}

inline sql_type type_of(std::string const& table_name, table_heading const& column) {
    if (column.holds_text()) return sql_type::text;
    // JSON writes the real 2.0 as 2.
    if (column.holds<double>() || (column.name.ends_with("_s") && !column.huge))
        return sql_type::real;
    return column.types != 0 ? sql_type::integer : type_by_name(table_name, column.name);
}

class relations {
public:
    std::map<std::string, table> tables;

    /// There may be no paths.
    relations(std::vector<std::string> const& paths, bool with_samples)
        : with_samples_{with_samples} {
        auto const empty_table = [&](char const* name, entries row) {
            row.insert(row.begin(), {row_id_column, {}});
            for (auto& each : row) each.value = {};
            tables[name].add(row);
            tables[name].remove_row(0);
        };
        empty_table("results", sheet_row({}));
        empty_table("samples", sample_row({}, "", 0));
        if (paths.empty()) return;
        load(paths, {[this](result const& each) { add(each); },
                     [this](event each, source const&) { add(std::move(each)); }});
    }

private:
    static entries sample_row(result const& of, std::string const& pass, std::size_t index) {
        entries row{{"run", of.run},         {"id", of.id},
                    {"attempt", of.attempt}, {"status", name_of(of.how)},
                    {"pass", pass},          {"sample", count_cell(index)},
                    {"iterations", {}}};
        std::size_t const fixed = row.size();
        for (auto const& key : of.metrics) {
            if (key.pass != pass || key.reported) continue;
            row[fixed - 1].value = whole_cell(key.iterations);
            bool const taken =
                key.key == row_id_column || key.key.starts_with("metric_") ||
                std::ranges::count(std::span{row}.first(fixed), key.key, &entry::name) != 0;
            row.push_back({(taken ? "metric_" : "") + key.key, key.sample(index)});
        }
        return row;
    }

    void add(result const& each) {
        std::string const id = short_digest(each.identity());
        entries row = sheet_row(each);
        row.insert(row.begin(), {row_id_column, id});
        tables["results"].add(row);
        if (!with_samples_) return;
        std::map<std::string, std::size_t, std::greater<>> counts;
        for (auto const& key : each.metrics)
            counts[key.pass] = std::max(counts[key.pass], key.numbers.size());
        for (auto const& [pass, count] : counts) {
            for (std::size_t i = 0; i < count; ++i) {
                row = sample_row(each, pass, i);
                row.insert(row.begin(), {row_id_column, id + '/' + pass + '/' + std::to_string(i)});
                tables["samples"].add(row);
            }
        }
    }

    void add(event each) {
        for (auto& one : each.values) {
            if (one.name == row_id_column) one.name = "event_" + one.name;
        }
        each.values.insert(each.values.begin(), {row_id_column, each.identity});
        bool const taken = each.table == "results" || each.table == "samples" ||
                           each.table.starts_with("sqlite_") || each.table.starts_with("runsheet_");
        tables[(taken ? "events_" : "") + each.table].add(each.values);
    }

    bool with_samples_;
};

} // namespace runsheet::detail::report
