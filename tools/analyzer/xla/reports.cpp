#include "xla/reports.hpp"

#include "model/names.hpp"
#include "xla/speedups.hpp"

#include <runsheet/format/dates.hpp>
#include <runsheet/format/parse_numbers.hpp>
#include <runsheet/terminal/scaled.hpp>

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/map.hpp>
#include <range/v3/view/reverse.hpp>
#include <range/v3/view/transform.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

/// Lays out speedups as each report of aggregate.py does.
class xla_reports {
public:
    /// The first heading starts with `mark`, as it does with "# " in XLA's CSV.
    xla_reports(xla_speedups const& of, std::string mark) : of_{&of}, mark_{std::move(mark)} {}

    /// Each run's geomean for each backend.
    [[nodiscard]] table speedup() const {
        table rows{headings("Datetime(UTC)", false)};
        for (auto const& run : of_->runs) {
            line cells{date_cell(run.began)};
            for (auto const& backend : of_->backends) add(cells, geomean(models(run, backend)));
            rows.add_in_order(cells);
        }
        return rows;
    }

    /// Each run's percentiles of the models' speedups.
    [[nodiscard]] table histogram() const {
        std::vector<std::string> names{mark_ + "Datetime(UTC)"};
        for (auto const& backend : of_->backends) {
            for (int const percentile : {95, 50, 5})
                names.push_back(title(backend) + " p" + std::to_string(percentile));
        }
        table rows{names};
        for (auto const& run : of_->runs) {
            line cells{date_cell(run.began)};
            for (auto const& backend : of_->backends) {
                auto values = models(run, backend) | ranges::views::values |
                              ranges::views::transform(&with_deviation::value) | ranges::to_vector;
                std::ranges::sort(values);
                for (double const share : {0.95, 0.5, 0.05})
                    cells.push_back(values.empty() ? shown_cell{}
                                                   : rounded(quantile(values, share)));
            }
            rows.add_in_order(cells);
        }
        return rows;
    }

    /// Each backend's newest run, slowest first, so that one row can mix models.
    [[nodiscard]] table latest() const {
        std::vector<std::vector<std::pair<std::string, with_deviation>>> sorted;
        std::size_t longest = 0;
        for (auto const& backend : of_->backends) {
            auto& ranked = sorted.emplace_back();
            for (auto const& run : of_->runs | ranges::views::reverse) {
                if (ranked.empty())
                    ranked.assign(models(run, backend).begin(), models(run, backend).end());
            }
            std::ranges::sort(ranked, {}, [](auto const& speedup) {
                return std::pair{speedup.second.value, speedup.first};
            });
            longest = std::max(longest, ranked.size());
        }
        table rows{headings("Workload", true)};
        for (std::size_t i = 0; i < longest; ++i) {
            line cells{{count_cell(i), {}}};
            for (auto const& ranked : sorted) {
                add(cells, i < ranked.size() ? std::optional{ranked[i].second} : std::nullopt);
                cells.push_back({i < ranked.size() ? cell{ranked[i].first} : cell{}, {}});
            }
            rows.add_in_order(cells);
        }
        return rows;
    }

    /// The newest run by model, and its geomean.
    [[nodiscard]] table latest_grouped() const {
        auto const& run = of_->runs.back();
        std::set<std::pair<std::string, std::string>> names;
        for (auto const& backend : of_->backends) {
            for (auto const& [name, speedup] : models(run, backend))
                names.emplace(lower_case(name), name);
        }
        table rows{headings("ModelName", false)};
        for (auto const& [order, name] : names) {
            line cells{{name, {}}};
            for (auto const& backend : of_->backends) {
                auto const& all = models(run, backend);
                add(cells, all.contains(name) ? std::optional{all.at(name)} : std::nullopt);
            }
            rows.add_in_order(cells);
        }
        line cells{{"GEOMEAN", {}}};
        for (auto const& backend : of_->backends) add(cells, geomean(models(run, backend)));
        rows.add_in_order(cells);
        return rows;
    }

private:
    using line = std::vector<shown_cell>;

    static std::string title(std::string const& backend) {
        static std::map<std::string, std::string> const titles{
            {"inductor", "Inductor"},
            {"openxla+dynamo", "XLA+Dynamo"},
            {"openxla+lazytensor", "XLA+LazyTensor"},
            {"eager", "Eager"}};
        return titles.contains(backend) ? titles.at(backend) : backend;
    }

    [[nodiscard]] std::vector<std::string> headings(std::string const& first,
                                                    bool with_models) const {
        std::vector<std::string> names{mark_ + first};
        for (auto const& backend : of_->backends) {
            names.push_back("Speedup(" + title(backend) +
                            (of_->latest_baseline ? "/Latest " : "/Oldest ") +
                            title(of_->backends.front()) + ')');
            names.emplace_back("StdDev");
            if (with_models) names.push_back("ModelName(" + title(backend) + ')');
        }
        return names;
    }

    static xla_speedups::by_model const& models(xla_speedups::run const& run,
                                                std::string const& backend) {
        static xla_speedups::by_model const none;
        auto const found = run.by_backend.find(backend);
        return found == run.by_backend.end() ? none : found->second;
    }

    static std::optional<with_deviation> geomean(xla_speedups::by_model const& all) {
        return all.empty() ? std::nullopt : std::optional{xla_geomean(all)};
    }

    static shown_cell rounded(double value) {
        return {real_cell(parse_plain<double>(with_decimals(value, 8))), {}, notation::python};
    }

    static void add(line& cells, std::optional<with_deviation> found) {
        cells.push_back(found ? rounded(found->value) : shown_cell{});
        cells.push_back(found ? rounded(found->deviation) : shown_cell{});
    }

    static shown_cell date_cell(std::optional<double> time) {
        if (!time) return {};
        double const whole = std::floor(*time);
        std::string const fraction = with_decimals(*time - whole, 6);
        return {date_text(fraction.starts_with('1') ? whole + 1 : whole) +
                    (fraction.ends_with(".000000") ? "" : fraction.substr(1)),
                {}};
    }

    xla_speedups const* of_;
    std::string mark_;
};

} // namespace

answer make_xla_speedup(input const& from, speedup_options const& options, bool as_csv) {
    result_store const all{from};
    auto results = all.outlines();
    answer reply;
    auto const trains = [](result const* measured) {
        return value_in(measured->axes, "test") == cell{"train"};
    };
    if (!std::ranges::all_of(results, trains) && std::erase_if(results, trains) != 0)
        reply.notes.emplace_back("This is inference; for training, give --where test=train.");
    xla_speedups const speedups{all, results, options};
    xla_reports const reports{speedups, as_csv ? "# " : ""};
    std::string const& report = options.report;
    if (report == "latest") reply.tables.push_back(reports.latest());
    if (report == "histogram") reply.tables.push_back(reports.histogram());
    if (report == "latest_grouped" || report.empty())
        reply.tables.push_back(reports.latest_grouped());
    if (report == "speedup" || report == "history" || (report.empty() && options.for_people))
        reply.tables.push_back(reports.speedup());
    return reply;
}

} // namespace runsheet::detail::analyzer
