#include "tables/sheet_row.hpp"

#include "loading/labelled_keys.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>

namespace runsheet::detail::analyzer {
namespace {

constexpr std::array<std::string_view, 10> statistic_prefixes{
    "min_", "median_", "mean_", "std_", "p95_", "max_", "first_", "pooled_", "last_", "sum_"};

/// An axis keeps its name unless another column could have it.
std::string axis_column(std::string const& name, result const& of) {
    static auto const fixed = [] {
        std::set<std::string> names{"id",
                                    "status",
                                    "run",
                                    "suite",
                                    "benchmark",
                                    "timestamp",
                                    "iterations",
                                    "samples",
                                    "error",
                                    "missing",
                                    "warnings",
                                    "attempt",
                                    "row_id",
                                    "after_cupti",
                                    "compile_time_s",
                                    "sample_rounds",
                                    "time_s"};
        for_each_condition(
            [&](condition_description const& part) { names.emplace(context_column(part.name)); });
        return names;
    }();
    bool const taken = name.empty() || fixed.contains(name) || name.starts_with("label_") ||
                       name.starts_with("axis_") || name.starts_with("context_") ||
                       of.find(key_in(name)) != nullptr;
    return (taken ? "axis_" : "") + name;
}

/// The sample that stands at `extreme`, exact even where a double is not.
cell exact_extreme(metric const& of, std::optional<double> extreme, bool greatest) {
    if (of.type == value_class::real) return real_cell(extreme);
    std::optional<cell> found;
    for (std::size_t i = 0; i < of.cells.size(); ++i) {
        if (of.numbers[i] != extreme) continue;
        if (!found || (exact_number_of(of.cells[i]) > exact_number_of(*found)) == greatest)
            found = of.cells[i];
    }
    return found ? *found : whole_cell(extreme);
}

cell summed_tally(metric const& of) {
    by_name<cell> sums;
    for (auto const& [label, each, has_null] : by_label(of))
        sums.emplace_back(label, has_null ? cell{} : whole_cell(sum_of(each)));
    bool const any =
        !std::ranges::all_of(of.cells, [](cell const& sample) { return is_null(sample); });
    return any ? cell{json_text{json_of(sums)}} : cell{};
}

/// Writes over an earlier row, whose strings mostly have room already.
class row_filler {
public:
    explicit row_filler(entries& row) : row_{&row} {}

    void add(std::string_view name, cell value, notation as = notation::scaled) {
        add("", name, std::move(value), {}, as);
    }

    [[gnu::flatten, gnu::noinline]] void add(std::string_view prefix, std::string_view name,
                                             cell&& value, std::string_view unit,
                                             notation as = notation::scaled) {
        entry& next = size_ < row_->size() ? (*row_)[size_] : row_->emplace_back();
        ++size_;
        next.name.resize(prefix.size() + name.size());
        std::ranges::copy(name, std::ranges::copy(prefix, next.name.data()).out);
        next.value = std::move(value);
        if (next.unit != unit) next.unit = unit;
        next.as = as;
    }

    void finish() { row_->resize(size_); }

private:
    entries* row_;
    std::size_t size_ = 0;
};

/// The samples of a result that failed give no statistics, since they stop wherever it did. But
/// each of Google Benchmark's repetitions stands alone.
bool has_statistics(result const& of) {
    return of.how == status::ok || (of.from == tool::google_benchmark && !of.ambiguous);
}

void add_statistics(row_filler& row, metric const& of, bool usable) {
    bool const is_date = of.type == value_class::time;
    notation const as = is_date ? notation::date : notation::scaled;
    auto const add = [&](std::string_view prefix, cell value) {
        if (!usable) value = {};
        if (is_date && prefix == "std_") return row.add(prefix, of.key, std::move(value), "s");
        row.add(prefix, of.key, std::move(value), of.unit, as);
    };
    if (of.is_numeric()) {
        figures const all = summary_of(of);
        add("min_", exact_extreme(of, all.min, false));
        add("median_", real_cell(all.median));
        add("mean_", real_cell(all.mean));
        add("std_", real_cell(all.deviation));

        add("p95_", real_cell(all.p95));
        add("max_", exact_extreme(of, all.max, true));
        if (of.pooled) add("pooled_", real_cell(of.pooled));
    } else if (of.type == value_class::tally) {
        add("sum_", summed_tally(of));
    } else {
        std::size_t last = of.numbers.size() - 1;
        while (of.left_out.contains(last)) --last;
        add("last_", of.sample(last));
    }
    bool const real = of.type == value_class::real && number_of(of.first);
    row.add("first_", of.key, real ? real_cell(number_of(of.first)) : cell{of.first}, of.unit, as);
}

/// They are left out where they would be null, or a database would take them for numbers.
void add_labels_per_iteration(row_filler& row, metric const& key, result const& of) {
    std::string const name = per_iteration_name(key.key);
    by_name<cell> medians, means;
    for (auto const& figure : figures_by_label(key)) {
        medians.emplace_back(figure.label, whole_cell(figure.median));
        means.emplace_back(figure.label, whole_cell(figure.mean));
    }
    if (medians.empty() || !key.iterations || of.find(name) != nullptr) return;
    row.add("median_", name, json_text{json_of(medians)}, key.unit);
    row.add("mean_", name, json_text{json_of(means)}, key.unit);
}

/// Each key's reason for being null, and how many samples its statistics had to do without.
cell missing_cell(result const& of) {
    by_name<std::string> reasons;
    for (auto const& key : of.metrics) {
        auto const lacking =
            !key.is_numeric() ? 0
                              : static_cast<std::size_t>(std::ranges::count_if(
                                    key.numbers, [](double one) { return !std::isfinite(one); }));
        bool const some = lacking != 0 && lacking != key.numbers.size();
        std::string reason = key.why_missing;
        if (key.reported) reason = "the file has a summary of it, and no samples";
        if (some) {
            reason = "null in " + std::to_string(lacking) + " of " +
                     std::to_string(key.numbers.size()) + " samples" +
                     (reason.empty() ? "" : ": " + reason);
        }
        if (!reason.empty()) reasons.emplace_back(key.key, reason);
    }
    return reasons.empty() ? cell{} : cell{json_text{json_of(reasons)}};
}

/// Each part of the context that the sheet shows, with its column.
by_name<std::string> const& context_columns() {
    static auto const all = [] {
        by_name<std::string> columns;
        auto const add = [&](std::string_view name) {
            columns.emplace_back(name, context_column(name));
        };
        for_each_condition([&](condition_description const& part) { add(part.name); });
        add(key_of<&result_context::commit>);
        add(key_of<&result_context::environment>);
        return columns;
    }();
    return all;
}

std::size_t rounds_with_samples(result const& of) {
    metric const* const time = of.find(total_wall_key);
    if (time == nullptr) return 0;
    return time->round_sizes.size() -
           static_cast<std::size_t>(std::ranges::count(time->round_sizes, 0));
}

cell sample_count(result const& of) {
    metric const* const time = of.find(of.time_key);
    if (time == nullptr) return {};
    return time->reported ? whole_cell(time->reported->count)
                          : count_cell(time->numbers.size() - time->left_out.size());
}

} // namespace

std::string_view key_in(std::string_view name) {
    for (auto const prefix : statistic_prefixes) {
        if (name.starts_with(prefix)) return name.substr(prefix.size());
    }
    return {};
}

void fill_sheet_row(entries& into, result const& of) {
    row_filler row{into};
    row.add("id", of.id);
    row.add("status", name_of(of.how));
    row.add("run", of.run);
    row.add("suite", text_cell(of.suite));
    row.add("benchmark", text_cell(of.benchmark));
    for (auto const& axis : of.axes)
        row.add(axis_column(axis.name, of), axis.value, notation::exact);
    row.add("timestamp", real_cell(of.timestamp), notation::date);
    row.add("iterations", whole_cell(of.iterations));
    row.add("samples", sample_count(of));
    row.add("", "time_s", real_cell(has_statistics(of) ? time_of(of) : std::nullopt), "s");
    row.add("", "compile_time_s", real_cell(compile_time(of)), "s");
    for (auto const& key : of.metrics) {
        add_statistics(row, key, has_statistics(of));
        if (key.type == value_class::tally && has_statistics(of))
            add_labels_per_iteration(row, key, of);
    }
    row.add("error", text_cell(of.error));
    row.add("missing", missing_cell(of));
    row.add("warnings", of.warnings.empty() ? cell{} : cell{json_text{json_of(of.warnings)}});
    for (auto const& [name, column] : context_columns())
        row.add(column, value_in(of.context, name));
    row.add("sample_rounds", of.rounds.empty() || of.from != tool::runsheet
                                 ? cell{}
                                 : count_cell(rounds_with_samples(of)));
    row.add("after_cupti", of.from == tool::runsheet ? cell{of.after_cupti()} : cell{});
    row.add("attempt", of.attempt, notation::exact);
    for (auto const& label : of.labels)
        row.add("label_" + label.name, label.value, notation::exact);
    row.finish();
}

entries sheet_row(result const& of) {
    entries row;
    fill_sheet_row(row, of);
    return row;
}

} // namespace runsheet::detail::analyzer
