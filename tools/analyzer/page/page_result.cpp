#include "page/page_result.hpp"
#include <runsheet/schema/sample_info.hpp>

#include "loading/labelled_keys.hpp"

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/take.hpp>
#include <range/v3/view/transform.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

/// At most 200 samples, evenly by rank, so that the least and the greatest stay.
std::vector<double> thinned(std::vector<double> values) {
    constexpr std::size_t most = 200;
    if (values.size() <= most) return values;
    std::ranges::sort(values);
    std::vector<double> kept(most);
    for (std::size_t i = 0; i < most; ++i) kept[i] = values[i * (values.size() - 1) / (most - 1)];
    return kept;
}

std::variant<page_figure, page_metric> metric_for_page(result const& of, metric const& key,
                                                       bool latest) {
    page_figure headline{key.key, key.unit, figure_of(of, key)};
    if (!latest) return headline;
    // As the figure takes them, which is without any wait for a CPU.
    std::vector<double> values;
    key_reader{of, key}.each_round([&](draw const& round) {
        for (auto const& sample : round.samples) values.push_back(sample.value);
    });
    std::ranges::sort(values);
    auto const quartile = [&](double share) {
        return values.empty() ? std::nullopt : std::optional{quantile(values, share)};
    };
    figures const all = summary_of(key);
    return page_metric{headline, all.count,      key.numbers.size(), all.deviation,
                       all.p95,  quartile(0.25), quartile(0.75),     thinned(values)};
}

/// With a key for each of the labels that have the greatest sums.
result with_main_labels(result of) {
    constexpr std::size_t most = 20;
    std::vector<key_label> wanted;
    for (auto const& key : of.metrics) {
        if (key.type != value_class::tally) continue;
        std::multimap<double, std::string, std::greater<>> by_sum;
        for (auto const& [label, sums, has_null] : by_label(key)) {
            if (!has_null) by_sum.emplace(sum_of(sums), label);
        }
        for (auto const& [sum, label] : by_sum | ranges::views::take(most))
            wanted.push_back({key.key, label});
    }
    add_label_keys(of, wanted);
    return of;
}

/// A count, such as of compiled graphs, that the samples say nothing of.
bool is_in_first_call(metric const& key) {
    return key.type == value_class::integer && key.combines_as == kind::counter &&
           number_of(key.first) && !has(key.traits, trait::depends_on_machine) &&
           summary_of(key).max.value_or(0) == 0 &&
           (number_of(key.first) != 0 || has(key.traits, trait::repeats_exactly));
}

/// Every first call is a little slower, for its cold caches.
std::optional<double> compile_time_of(result const& of) {
    auto const time = compile_time(of);
    return time > 0.01 && time > summary_of(*of.find(wall_key)).median ? time : std::nullopt;
}

std::vector<std::array<cell, 2>> named_costs(std::vector<cost_part> const& parts) {
    return parts | ranges::views::transform([](cost_part const& part) {
               return std::array<cell, 2>{part.name, part.mean_cost};
           }) |
           ranges::to_vector;
}

/// Whole paths would repeat each caller of a deep stack for every function below it.
std::vector<std::array<cell, 3>> chained_costs(std::vector<cost_part> const& parts) {
    std::vector<std::array<cell, 3>> chains;
    std::string before;
    for (auto const& part : parts) {
        std::string const& path = part.path.empty() ? part.name : part.path;
        std::string_view same{path.begin(), std::ranges::mismatch(path, before).in1};
        same = same.substr(0, same.rfind(';') + 1);
        chains.push_back({path.substr(same.size()), part.mean_cost,
                          std::int64_t{std::ranges::count(same, ';')}});
        before = path + ';';
    }
    return chains;
}

} // namespace

page_result result_for_page(result of, bool latest) {
    of = with_main_labels(std::move(of));
    decltype(page_result::metrics) metrics;
    by_name<std::string> missing;
    for (auto const& key : of.metrics) {
        if (latest && !key.why_missing.empty() && !did_not_happen(key.why_missing))
            missing.emplace_back(key.combines_as == kind::counter ? per_iteration_name(key.key)
                                                                  : key.key,
                                 key.why_missing);
        if (of.how == status::ok && is_in_first_call(key))
            metrics.push_back(metric_for_page(of,
                                              {.key = first_call_name(key.key, {&of}),
                                               .unit = key.unit,
                                               .numbers = {number_of(key.first).value_or(0)}},
                                              latest));
        if (of.how == status::ok && key.is_numeric() && key.combines_as != kind::counter &&
            key.type != value_class::time && (key.reported || key.pooled || !key.known().empty()))
            metrics.push_back(metric_for_page(of, key, latest));
    }
    auto const pairs = [](entries const& all) {
        return all | ranges::views::transform([](entry const& pair) {
                   bool const numeric =
                       number_of(pair.value) && !std::holds_alternative<bool>(pair.value);
                   return std::array<cell, 3>{pair.name, axis_text(pair.value), numeric};
               }) |
               ranges::to_vector;
    };
    entries context = of.context;
    std::erase_if(context, [](entry const& item) {
        return item.name == key_of<&result_context::environment>;
    });
    if (of.environment)
        context.insert(context.end(), of.environment->begin(), of.environment->end());
    context.insert(context.end(), of.labels.begin(), of.labels.end());
    std::erase_if(context, [](entry const& item) { return is_null(item.value); });
    return {.id = of.id,
            .latest = latest,
            .status = of.how,
            .suite = of.suite,
            .benchmark = of.benchmark,
            .axes = pairs(of.axes),
            .error = of.error,
            .output = of.output,
            .commit = commit_of(of),
            .missing = std::move(missing),
            .clock = of.time_key,
            .compile = compile_time_of(of),
            .warnings = of.warnings,
            .context = pairs(context),
            .metrics = std::move(metrics)};
}

page_costs costs_for_page(result const& of) {
    return {named_costs(of.kernels), named_costs(of.operators), chained_costs(of.stacks),
            chained_costs(of.first_call_stacks),
            of.stacks_count_calls ? "calls" : "estimated cycles"};
}

} // namespace runsheet::detail::analyzer
