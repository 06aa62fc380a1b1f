#include "page/html.hpp"

#include "compiles/compiles.hpp"
#include "history/history.hpp"
#include "output/output.hpp"
#include "page/page_events.hpp"
#include "page/page_result.hpp"

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/enumerate.hpp>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>
#include <utility>

namespace runsheet::detail::analyzer {
namespace {

/// A table of the first of `said`, with the unit of each row's `old` and `new`.
json_object page_answer(answer const& said) {
    table const& rows = said.tables.front();
    auto const columns = rows.columns();
    auto const old = std::ranges::find(columns, "old", &table_heading::name);
    std::vector<std::string> units;
    rows.each_row([&](std::span<shown_cell const> row) {
        units.emplace_back(
            row[row[old->slot].unit.empty() ? std::next(old)->slot : old->slot].unit);
    });
    return page_table(rows)
        .add("units", units)
        .add("notes", said.notes)
        .add("status", said.exit_status);
}

std::optional<json_object> page_comparison(input const& from, result_store& results,
                                           html_options const& options,
                                           compile_rows& old_compiles) {
    json_object old_costs;
    compare_options asked = options.compare;
    asked.on_pair = [&](result_pair const& pair) {
        if (pair.before != nullptr && pair.after != nullptr &&
            pair.before->kernels.size() + pair.before->operators.size() +
                    pair.before->stacks.size() !=
                0)
            old_costs.add(pair.after->identity(), page_costs(*pair.before));
    };
    std::optional<answer> compared;
    if (!options.old_paths.empty()) {
        result_store before{{options.old_paths, from.chosen},
                            [&](event const& row, source const&) { old_compiles.add(row); }};
        for (auto const* const outline : latest_of(before.outlines()))
            old_compiles.add(before.whole(outline));
        compared = compare_sides(chosen_side(before, asked.before),
                                 chosen_side(results, asked.after), asked);
    } else if (!without_ab_results(results.outlines()).empty() || !asked.after.empty()) {
        compared = compare_within(results, asked);
    }
    if (!compared) return std::nullopt;
    return page_answer(*compared).add("old_costs", old_costs);
}

json_object page_data(input const& from, html_options const& options) {
    page_events events{
        std::filesystem::path{absolute_path(options.output)}.lexically_normal().parent_path()};
    compile_rows compiles{from.chosen};
    compile_rows old_compiles{from.chosen};
    result_store results{from, [&](event row, source const& where) {
                             compiles.add(row);
                             events.add(std::move(row), where);
                         }};
    auto const runs = runs_of(results.outlines());
    auto const latest = latest_of(results.outlines()) | ranges::to<std::set>;
    gate_options followed = options.compare.gate;
    followed.keys.clear();
    run_history history{followed};
    std::vector<json_object> rows, run_names, retried;
    for (auto const& [number, run] : ranges::views::enumerate(runs)) {
        run_names.push_back(json_object{}.add("name", run.name).add("began", run.began));
        for (auto const* const outline : run.results) {
            result const whole = results.whole(outline);
            json_object& row = rows.emplace_back(page_result(whole, latest.contains(outline)));
            row.add("run", number).add("machine", history.add(whole));
            if (!latest.contains(outline)) continue;
            row.add("identity", whole.identity()).add("costs", page_costs(whole));
            compiles.add(whole);
            if (!whole.operators.empty()) events.leave_out("operators", "self_time_s");
            if (!whole.kernels.empty()) events.leave_out("kernels", "total_time_s");
            if (!whole.stacks.empty())
                events.leave_out("stacks", "estimated_cycles"),
                    events.leave_out("functions", "own_share");
        }
    }
    for (auto const& failure : results.retried())
        retried.push_back(page_result(failure, false).add("run_name", failure.run));
    json_object data;
    data.add("results", std::exchange(rows, {}))
        .add("retried", retried)
        .add("title", options.title)
        .add("runs", run_names)
        .add("machines", history.machine_names())
        .add("history", page_answer(history.changes()))
        .add("comparison", page_comparison(from, results, options, old_compiles));
    answer const diagnosis =
        show_compiles(old_compiles.latest().empty() ? nullptr : &old_compiles, compiles, false);
    data.add("compiles", page_table(diagnosis.tables.front()).add("notes", diagnosis.notes));
    events.write(data);
    return data;
}

} // namespace

answer write_html(input const& from, html_options const& options, page_parts const& parts) {
    if (parts.chart_library.empty()) {
        throw std::runtime_error{
            "this runsheet was built without Chart.js, which draws the page; install "
            "libjs-chart.js or set the Meson option chartjs, and build it again"};
    }
    std::string const data = json_of(page_data(from, options));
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

} // namespace runsheet::detail::analyzer
