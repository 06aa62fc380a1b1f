#pragma once
// `runsheet html`: one page with its data, its script and its plotting library inside.
#include <runsheet/format/lists.hpp>
#include <runsheet/report/compare.hpp>
#include <runsheet/report/output.hpp>
#include <runsheet/report/page_events.hpp>
#include <runsheet/report/sheet_row.hpp>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <range/v3/range/conversion.hpp>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail::report {

/// The files that the build embeds. `chart_library` is empty where it was not installed.
struct page_parts {
    std::string_view body;
    std::string_view style;
    std::string_view script;
    std::string_view chart_library;
};

struct html_options {
    std::string output = "report.html";
    std::string title{};
    std::vector<std::string> old_paths{};
    compare_options compare{};
};

/// At most 200 samples, evenly by rank, so that the least and the greatest stay.
inline std::vector<double> thinned(std::vector<double> values) {
    constexpr std::size_t most = 200;
    if (values.size() <= most) return values;
    std::ranges::sort(values);
    std::vector<double> kept(most);
    for (std::size_t i = 0; i < most; ++i) kept[i] = values[i * (values.size() - 1) / (most - 1)];
    return kept;
}

/// The history needs only one figure of a result that is not the latest.
inline std::string page_metric(metric const& key, bool latest) {
    auto const [name, value] = key.headline();
    json_object made;
    made.add("key", key.key).add("unit", key.unit).add("value", value);
    if (!latest) return made.text();
    auto values = key.known();
    std::ranges::sort(values);
    figures const all = key.summary();
    made.add("figure", name).add("count", all.count).add("std", all.deviation).add("p95", all.p95);
    if (!values.empty()) made.add("q1", quantile(values, 0.25)).add("q3", quantile(values, 0.75));
    made.add_json("samples", json_array(thinned(std::move(values)), json_of<double>));
    return made.text();
}

inline std::string page_result(result const& of, std::size_t run, bool latest) {
    std::vector<std::string> metrics;
    for (auto const& key : of.metrics) {
        if (of.how == status::ok && key.is_numeric() && key.combines_as != kind::counter &&
            key.type != value_class::time && key.headline().second)
            metrics.push_back(page_metric(key, latest));
    }
    auto const pairs = [](entries const& all) {
        return json_array(all, [](entry const& each) {
            bool const numeric = number_of(each.value) && !std::holds_alternative<bool>(each.value);
            return '[' + json_of(each.name) + ',' + json_of(axis_text(each.value)) + ',' +
                   json_of(numeric) + ']';
        });
    };
    entries context = of.context;
    context.insert(context.end(), of.labels.begin(), of.labels.end());
    std::erase_if(context, [](entry const& each) { return is_null(each.value); });
    return json_object{}
        .add("id", of.id)
        .add("run", run)
        .add("latest", latest)
        .add("status", of.how)
        .add("suite", of.suite)
        .add("benchmark", of.benchmark)
        .add_json("axes", pairs(of.axes))
        .add("error", of.error)
        .add("compile", of.compile_time())
        .add_json("warnings", json_array(of.warnings, json_of<std::string>))
        .add_json("context", pairs(context))
        .add_json("metrics", '[' + joined(metrics, ",") + ']')
        .text();
}

inline std::string page_comparison(input const& from, history& results,
                                   html_options const& options) {
    std::optional<answer> compared;
    if (!options.old_paths.empty()) {
        history before{{options.old_paths, from.chosen}};
        compared = compare_sides(chosen_side(before, options.compare.before),
                                 chosen_side(results, options.compare.after), options.compare.gate);
    } else if (!without_duels(results.outlines()).empty() || !options.compare.after.empty()) {
        compared = compare_within(results, options.compare);
    }
    if (!compared) return "null";
    table const& rows = compared->tables.front();
    std::vector<std::string> units;
    rows.each_row([&](std::span<shown_cell const> row) {
        units.emplace_back(row[2].unit.empty() ? row[3].unit : row[2].unit);
    });
    return page_table(rows)
        .add_json("units", json_array(units, json_of<std::string>))
        .add_json("notes", json_array(compared->notes, json_of<std::string>))
        .add("status", compared->exit_status)
        .text();
}

inline std::string page_data(input const& from, html_options const& options) {
    page_events events{
        std::filesystem::path{absolute_path(options.output)}.lexically_normal().parent_path()};
    history results{from,
                    [&](event each, source const& where) { events.add(std::move(each), where); }};
    auto const runs = runs_of(results.outlines());
    auto const latest = latest_of(results.outlines()) | ranges::to<std::set>;
    std::string rows;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        for (auto const* const each : runs[i].results)
            (rows += rows.empty() ? "" : ",") +=
                page_result(results.whole(each), i, latest.contains(each));
    }
    auto const run_json = [](run_results const& each) {
        return json_object{}.add("name", each.name).add("began", each.began).text();
    };
    json_object rest;
    rest.add("title", options.title)
        .add_json("runs", json_array(runs, run_json))
        .add_json("comparison", page_comparison(from, results, options));
    events.write(rest);
    return R"({"results":[)" + std::move(rows) + "]," + rest.members() + '}';
}

inline answer write_html(input const& from, html_options const& options, page_parts const& parts) {
    if (parts.chart_library.empty()) {
        throw std::runtime_error{
            "this runsheet was built without Chart.js, which draws the page; install "
            "libjs-chart.js or set the Meson option chartjs, and build it again"};
    }
    std::string const data = page_data(from, options);
    output out{options.output};
    out << "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
           "script-src 'unsafe-inline'; style-src "
           "'unsafe-inline'\">\n<title>runsheet</title>\n<style>\n"
        << parts.style << "</style>\n"
        << parts.body << R"(<script type="application/json" id="data">)";
    // With no `<` in it, nothing in the data can end its element.
    for (std::string_view rest = data; !rest.empty();) {
        auto const plain = rest.substr(0, rest.find('<'));
        out << plain << (plain.size() < rest.size() ? "\\u003c" : "");
        rest.remove_prefix(std::min(plain.size() + 1, rest.size()));
    }
    out << "</script>\n<script>\n"
        << parts.chart_library << "\n</script>\n<script>\n"
        << parts.script << "</script>\n</html>\n";
    out.commit();
    return options.output == "-" ? answer{}
                                 : answer{.notes = {"The report is in " + options.output}};
}

} // namespace runsheet::detail::report
