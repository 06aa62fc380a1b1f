#pragma once
// Speedups by the rules of XLA's aggregate.py.
#include "judge/variants.hpp"
#include "loading/result_store.hpp"
#include "model/names.hpp"
#include "model/runs.hpp"
#include "model/statistics.hpp"
#include "xla/sheet.hpp"

#include <runsheet/format/lists.hpp>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// A value and its standard deviation.
struct with_deviation {
    double value;
    double deviation;
};

/// `by_name` is not empty.
inline with_deviation xla_geomean(std::map<std::string, with_deviation> const& by_name) {
    double logarithms = 0;
    double squares = 0;
    for (auto const& [name, speedup] : by_name) {
        logarithms += std::log(speedup.value);
        squares += std::pow(speedup.deviation / speedup.value, 2);
    }
    auto const count = static_cast<double>(by_name.size());
    double const mean = std::exp(logarithms / count);
    return {mean, mean / count * std::sqrt(squares)};
}

/// Takes our names for a backend, and XLA's.
inline std::string xla_backend(std::string const& name) {
    return name == "openxla"      ? "openxla+dynamo"
           : name == "lazytensor" ? "openxla+lazytensor"
           : name == "None"       ? "eager"
                                  : name;
}

inline std::optional<with_deviation> xla_time(result const& of, bool compile) {
    metric const* const key = of.find("total_time_s");
    if (of.how != status::ok || key == nullptr) return std::nullopt;
    auto const repeats = xla_repeats(of, *key);
    std::size_t const dropped = compile ? 1 : 3;
    if (repeats.size() <= dropped) return std::nullopt;
    figures const rest =
        summarise({repeats.begin() + static_cast<std::ptrdiff_t>(dropped), repeats.end()});
    with_deviation const time = compile
                                    ? with_deviation{repeats.front() - rest.mean.value(), 0}
                                    : with_deviation{rest.mean.value(), rest.deviation.value_or(0)};
    return time.value > 0 ? std::optional{time} : std::nullopt;
}

class xla_speedups {
public:
    using by_model = std::map<std::string, with_deviation>;

    struct run {
        std::optional<double> began;
        std::map<std::string, by_model> by_backend{};
    };

    std::vector<std::string> backends; ///< The baseline is the first.
    std::vector<run> runs;             ///< Oldest first.
    bool latest_baseline;

    xla_speedups(result_store const& all, result_list const& results,
                 speedup_options const& options)
        : latest_baseline{options.baseline_run == "latest"} {
        if (options.axis != "dynamo" || options.baseline_run == "same" ||
            (!options.key.empty() && options.key != wall_key && options.key != "total_time_s" &&
             options.key != "compile_time_s")) {
            throw std::invalid_argument{
                "--compat xla takes only --axis dynamo, --baseline-run oldest or "
                "latest, and --key total_time_s or compile_time_s"};
        }
        auto named = options.backends.empty() ? std::vector<std::string>{"inductor", "openxla"}
                                              : options.backends;
        if (!options.baseline.empty()) named.insert(named.begin(), options.baseline);
        for (auto const& given : named) {
            if (std::ranges::count(backends, xla_backend(given)) == 0)
                backends.push_back(xla_backend(given));
        }
        read_times(all, results, options);
        by_size const baselines = find_baselines();
        if (baselines.empty())
            throw std::invalid_argument{"there is no time for the baseline, " + backends.front() +
                                        "; XLA's rules drop the first three repeats"};
        for (std::size_t i = 0; i < runs.size(); ++i) {
            for (auto const& [backend, times] : times_[i])
                divide(baselines, times, runs[i].by_backend[backend]);
        }
    }

private:
    /// By model and batch size.
    using by_size = std::map<std::pair<std::string, std::string>, with_deviation>;

    void read_times(result_store const& all, result_list const& results,
                    speedup_options const& options) {
        result_list chosen;
        std::set<std::string> models;
        for (auto const* const measured : results) {
            auto const model = cell_text(value_in(measured->context, "gpu"));
            if (lower_case(model).find(lower_case(options.accelerator)) == std::string::npos)
                continue;
            chosen.push_back(measured);
            models.insert(model.empty() ? "no GPU" : model);
        }
        if (models.size() > 1 && options.accelerator.empty())
            throw std::invalid_argument{"choose one with --accelerator: " + joined(models, "; ")};
        if (chosen.empty())
            throw std::invalid_argument{"no result ran on --accelerator " + options.accelerator};
        for (auto const& group : runs_of(chosen)) {
            runs.push_back({group.began});
            auto& times = times_.emplace_back();
            for (auto const* const one : group.results) {
                auto const time = xla_time(all.whole(one), options.key == "compile_time_s");
                std::string const size = one->from == tool::xla
                                             ? cell_text(value_in(one->axes, "batch_size"))
                                             : case_of(*one, "dynamo");
                if (time) times[backend_of(*one)][{one->benchmark, size}] = *time;
            }
        }
    }

    static std::string backend_of(result const& of) {
        std::string const dynamo = axis_text(value_in(of.axes, "dynamo"));
        return xla_backend(dynamo == "None" && !is_null(xla_setting(of, "xla")) ? "lazytensor"
                                                                                : dynamo);
    }

    by_size find_baselines() {
        if (latest_baseline) return times_.back()[backends.front()];
        by_size oldest;
        for (auto& time : times_)
            oldest.insert(time[backends.front()].begin(), time[backends.front()].end());
        return oldest;
    }

    static void divide(by_size const& baselines, by_size const& times, by_model& into) {
        std::map<std::string, std::map<std::string, with_deviation>> sizes;
        for (auto const& [key, time] : times) {
            auto const found = baselines.find(key);
            if (found == baselines.end()) continue;
            with_deviation const base = found->second;
            double const speedup = base.value / time.value;
            sizes[key.first][key.second] = {
                speedup,
                speedup * std::hypot(time.deviation / time.value, base.deviation / base.value)};
        }
        for (auto const& [model, speedups] : sizes) into[model] = xla_geomean(speedups);
    }

    std::vector<std::map<std::string, by_size>> times_;
};

} // namespace runsheet::detail::analyzer
