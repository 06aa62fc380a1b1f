#include "page/html.hpp"
#include "model/runs.hpp"
#include "trends/commit_order.hpp"

#include "diagnosis/show_compiles.hpp"
#include "output/output.hpp"
#include "page/page_events.hpp"
#include "page/page_result.hpp"
#include "trends/run_history.hpp"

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

page_answer answer_for_page(answer const& said) {
    table const& rows = said.tables.front();
    page_answer shown{table_for_page(rows), said.sentences(), said.exit_status};
    auto const columns = rows.columns();
    auto const old = std::ranges::find(columns, "old", &table_heading::name);
    if (old == columns.end()) return shown;
    rows.each_row([&](std::span<shown_cell const> row) {
        shown.row_units.emplace_back(
            row[row[old->slot].unit.empty() ? std::next(old)->slot : old->slot].unit);
    });
    return shown;
}

/// The page may be sent on, so an input that was given by its absolute path is named from the last
/// part of that on.
std::string without_folders_above(std::vector<std::string> const& inputs, std::string text) {
    for (auto const& path : inputs) {
        if (!path.starts_with('/')) continue;
        std::string const word = ' ' + path;
        std::size_t const above = path.rfind('/', path.find_last_not_of('/')) + 1;
        for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1))
            text.erase(at + 1, above);
    }
    return text;
}

std::optional<page_comparison> comparison_for_page(input const& from, result_store& results,
                                                   html_options const& options,
                                                   compile_rows& old_compiles) {
    std::vector<page_pair> pairs;
    compare_options asked = options.compare;
    asked.on_pair = [&](result_pair const& pair, std::span<result* const> older,
                        std::span<result* const> newer) {
        if (pair.after == nullptr) return;
        auto const measured = [](std::span<result* const> runs) {
            return static_cast<std::size_t>(std::ranges::count(runs, status::ok, &result::how));
        };
        pairs.push_back({pair.id(), result_identity(*pair.after), measured(older), measured(newer),
                         pair.before != nullptr ? costs_for_page(*pair.before) : page_costs{}});
    };
    std::optional<answer> compared;
    if (!options.old_paths.empty()) {
        result_store before{{options.old_paths, from.chosen},
                            [&](event const& row, source const&) { old_compiles.add(row); }};
        for (auto const* const outline : latest_of(before.outlines()))
            old_compiles.add(before.whole(outline));
        compared = compare_stores(before, results, asked);
    } else if (!without_ab_results(results.outlines()).empty() || !asked.after.empty()) {
        compared = compare_within(results, asked);
    }
    if (!compared) return std::nullopt;
    page_comparison shown{answer_for_page(*compared), std::move(pairs)};
    std::vector<std::string> paths = from.paths;
    paths.insert(paths.end(), options.old_paths.begin(), options.old_paths.end());
    for (auto& note : shown.notes) note = without_folders_above(paths, std::move(note));
    return shown;
}

page_data data_for_page(input const& from, html_options const& options) {
    page_events events{
        std::filesystem::path{absolute_path(options.output)}.lexically_normal().parent_path()};
    compile_rows compiles{from.chosen};
    compile_rows old_compiles{from.chosen};
    result_store results{from, [&](event row, source const& where) {
                             compiles.add(row);
                             events.add(std::move(row), where);
                         }};
    auto const runs = in_commit_order(runs_of(results.outlines()), [](run_results const& run) {
        return commit_of(*run.results.front());
    });
    auto const latest = latest_of(results.outlines()) | ranges::to<std::set>;
    auto const batches = batches_of(results.outlines());
    std::set<result const*> last_batch;
    if (!batches.empty()) last_batch = batches.back().results | ranges::to<std::set>;
    gate_options followed = options.compare.gate;
    followed.keys.clear();
    run_history history{followed};
    page_data data{options.title};
    for (auto const& [number, run] : ranges::views::enumerate(runs)) {
        data.runs.push_back({run.name, run.began});
        for (auto const* const outline : run.results) {
            result const whole = results.whole(outline);
            page_result& row =
                data.results.emplace_back(result_for_page(whole, latest.contains(outline)));
            row.run = number;
            row.machine = history.add(whole);
            if (!latest.contains(outline)) continue;
            row.identity = result_identity(whole);
            row.costs = costs_for_page(whole);
            row.in_last_batch = last_batch.contains(outline);
            compiles.add(whole);
            if (!whole.operators.empty()) events.leave_out("operators", "self_time_s");
            if (!whole.kernels.empty()) events.leave_out("kernels", "total_time_s");
            if (whole.stacks.empty() && whole.first_call_stacks.empty()) continue;
            events.leave_out("stacks", "function");
            events.leave_out("functions", "own_share");
        }
    }
    for (auto const& failure : results.retried())
        data.retried.emplace_back(result_for_page(failure, false)).run_name = failure.run;
    data.machines = history.machine_names();
    data.history = answer_for_page(history.changes());
    data.comparison = comparison_for_page(from, results, options, old_compiles);
    data.compiles = answer_for_page(
        show_compiles(old_compiles.latest().empty() ? nullptr : &old_compiles, compiles, false));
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
    std::string const data = json_of(data_for_page(from, options));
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
