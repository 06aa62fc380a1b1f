#include "tables/relations.hpp"

#include <runsheet/metrics/compiles.hpp>
#include <runsheet/metrics/fusion_event.hpp>
#include <runsheet/metrics/gpu_details.hpp>
#include <runsheet/metrics/graph_breaks.hpp>

#include <string_view>

namespace runsheet::detail::analyzer {
namespace {

sql_type type_for(value_class type) {
    if (type == value_class::text || type == value_class::tally) return sql_type::text;
    bool const whole = type == value_class::integer || type == value_class::boolean;
    return whole ? sql_type::integer : sql_type::real;
}

/// For a column whose every value is null.
sql_type type_by_name(std::string const& table_name, std::string const& name) {
    auto const in = [&](auto const& schema) {
        auto const found = std::ranges::find(schema, name, &column::key);
        return found == schema.end() ? sql_type::unknown : type_for(found->type);
    };
    sql_type const known = table_name == "compiles"       ? in(columns<CompileEvent>)
                           : table_name == "graph_breaks" ? in(columns<GraphBreakEvent>)
                           : table_name == "fusions"      ? in(columns<FusionEvent>)
                           : table_name == "kernels"      ? in(columns<KernelEvent>)
                                                          : sql_type::unknown;
    if (known != sql_type::unknown) return known;
    static auto const fixed = [] {
        std::map<std::string, sql_type> types;
        for (char const* const key :
             {"attempt", "iterations", "samples", "after_cupti", "sample_rounds", "sample_round"})
            types[key] = sql_type::integer;
        for (char const* const key : {"suite", "benchmark", "error", "missing", "warnings",
                                      "experiment", "phase", "scope", "context_environment"})
            types[key] = sql_type::text;
        for_each_condition([&](condition_description const& part) {
            types[context_column(part.name)] = type_for(part.type);
        });
        return types;
    }();
    if (fixed.contains(name)) return fixed.at(name);
    bool const statistic = table_name == "results" && !key_in(name).empty() &&
                           !name.starts_with("first_") && !name.starts_with("last_") &&
                           !name.starts_with("sum_");
    return statistic || name == "timestamp" || name == "time" ? sql_type::real : sql_type::unknown;
}

} // namespace

sql_type type_of(std::string const& table_name, table_heading const& column) {
    if (column.holds_text()) return sql_type::text;
    // JSON writes the real 2.0 as 2.
    bool const is_event = table_name != "results" && table_name != "samples";
    std::string_view const unit = is_event ? unit_of_event_key(column.name) : column.unit;
    bool const in_seconds = unit == "s" || unit.ends_with("/s");
    if (column.holds<double>() || (in_seconds && !column.huge)) return sql_type::real;
    bool const is_context = column.name.starts_with("context_") && table_name == "results";
    sql_type const named =
        column.types == 0 || is_context ? type_by_name(table_name, column.name) : sql_type::unknown;
    return column.types == 0 || named == sql_type::real ? named : sql_type::integer;
}

} // namespace runsheet::detail::analyzer
