#include "importers/google.hpp"

#include "importers/clashes.hpp"
#include "importers/dated_run.hpp"
#include "importers/each_benchmark.hpp"
#include "importers/google_conventions.hpp"

#include <runsheet/format/lists.hpp>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

/// The first repetition's, or else the median of them all. 0 if there is neither.
double some_value(metric const* key) {
    if (key == nullptr) return 0;
    return (key->reported ? key->reported->median : key->number(0)).value_or(0);
}

/// A file does not say by which clock a rate is, if another tool wrote it. What it is of, with
/// several threads, depends on the version.
void find_work(result& imported, google_name const& name) {
    for (std::string const unit : {"items", "bytes"}) {
        metric const* const rate = imported.find(unit + "_per_second");
        if (!(some_value(rate) > 0)) continue;
        imported.work.push_back(
            {unit + (name.threads > 1 ? " by " + rate->convention : ""),
             {some_value(rate) *
                  some_value(imported.find(name.rates_use_wall_time ? wall_key : cpu_key)),
              some_value(rate) * some_value(imported.find(wall_key))}});
    }
}

/// A file does not say whether a body blocked. One that does is meant to use real time, so in any
/// other the time off the CPU is a wait, as far as the machine's load can explain it.
void find_wait(result& imported, google_name const& name, double crowding) {
    if (name.rates_use_wall_time || name.counts_process_time || name.threads > 1) return;
    auto const mean_time = [&](char const* key) {
        return imported.find(key) != nullptr ? summary_of(*imported.find(key)).mean.value_or(0) : 0;
    };
    double const wall = mean_time(wall_key), cpu = mean_time(cpu_key);
    // An average over a minute hides how high the load got.
    if (double const wait = std::min(wall - cpu, 1.5 * (crowding - 1) * cpu); wait > 0) {
        imported.rounds.push_back({.cpu_wait = wait / wall});
        if (wait > 0.05 * wall)
            imported.warn(
                "the time leaves out the part of real_time that the machine's load may explain",
                warning_kind::noise);
    }
}

/// Gathers one document's rows into a result for each benchmark.
class google_importer {
public:
    google_importer(json_node const& document, receiver const& out) : out_{&out} {
        read_context(document["context"]);
        document["benchmarks"].each_item([&](json_node row) {
            if (row["name"].is_text()) names_.insert(row["name"].text());
        });
        each_benchmark(document["benchmarks"], out, [&](json_node row) { read_row(row); });
    }

    void deliver() {
        std::vector<result> all;
        for (auto& own : cases_) {
            result& imported = own.imported;
            // Before 2019 nothing numbers a repetition, but aggregates always follow them.
            imported.ambiguous = own.unnumbered > 1 && !own.aggregated;
            if (imported.ambiguous)
                fail(imported, status::error, "several benchmarks have this name");
            imported.plain_id = own.name.plain;
            for (auto& key : imported.metrics) {
                if (!key.numbers.empty()) key.reported.reset();
                key.iterations = imported.iterations;
                key.convention = google_convention(key.key, own.name, version_);
            }
            if (auto const dropped = other_aggregates_.find(imported.id);
                dropped != other_aggregates_.end() && own.repetitions == 0) {
                out_->warn("left out the aggregates " + first_few(dropped->second) + " of " +
                           imported.id + ", which has no repetitions to work them out from");
            }
            find_work(imported, own.name);
            find_wait(imported, own.name, crowding_);
            imported.digest = own.rows.short_hex();
            all.push_back(std::move(imported));
        }
        deliver_run(std::move(all), *out_);
    }

private:
    struct benchmark_case {
        result imported;
        google_name name;
        sha256 rows{};
        std::size_t repetitions = 0;
        std::size_t unnumbered = 0;
        bool aggregated = false;
    };

    void read_context(json_node const& context) {
        if (context["json_schema_version"].number() > 1) {
            throw refused_input{"it has Google Benchmark's json_schema_version " +
                                cell_text(context["json_schema_version"].value()) +
                                ", and this runsheet reads only up to 1; use a newer one"};
        }
        auto const program = context["executable"].text_or_empty();
        shared_.suite = program.substr(program.find_last_of("/\\") + 1);
        shared_.timestamp = parse_date(context["date"].text_or_empty());
        shared_.run = run_name(shared_.timestamp, "gb", context.digest());
        if (auto const cpus = number_of(context["num_cpus"].value());
            cpus > 0 && context["load_avg"].is_array()) {
            context["load_avg"].each_item([&](json_node load) {
                if (crowding_ == 0) crowding_ = (number_of(load.value()).value_or(0) + 1) / *cpus;
            });
        }
        version_ = cell_text(context["library_version"].value());
        shared_.context = {{"tool_version", version_.empty() ? "before 1.8.4" : version_},
                           {"host", context["host_name"].value()},
                           {"cpus", context["num_cpus"].value()},
                           {"build_type", context["library_build_type"].value() == cell{"release"}
                                              ? cell{"optimized"}
                                              : context["library_build_type"].value()}};
        static std::set<std::string_view> const standard{"date", "host_name", "executable",
                                                         "library_build_type"};
        context.each_member([&](std::string_view name, json_node value) {
            if (value.is_text() && !standard.contains(name))
                shared_.labels.push_back({std::string{name}, value.value()});
        });
    }

    /// The case's name, and the aggregate that the row is, if any.
    [[nodiscard]] std::pair<std::string, std::string> split_name(json_node const& row) const {
        auto const name = row["name"].text();
        auto const mark = std::min(name.rfind('_'), name.size());
        std::string const base = name.substr(0, mark);
        auto const both = [&](char const* one, char const* other) {
            return names_.contains(base + one) && names_.contains(base + other);
        };
        static std::set<std::string> const suffixes{"_mean", "_median", "_stddev", "_BigO", "_RMS"};
        bool const aggregate = row["run_type"].exists()
                                   ? row["run_type"].text() == "aggregate"
                                   : suffixes.contains(name.substr(mark)) &&
                                         (both("_mean", "_stddev") || both("_BigO", "_RMS"));
        if (!aggregate) return {name, ""};
        return {row["run_name"].is_text() ? row["run_name"].text() : base,
                row["aggregate_name"].is_text() ? row["aggregate_name"].text()
                                                : name.substr(std::min(mark + 1, name.size()))};
    }

    benchmark_case& case_for(std::string const& name, json_node const& row, bool aggregate) {
        std::string const key = name + '\n' + cell_text(row["family_index"].value()) + '/' +
                                cell_text(row["per_family_instance_index"].value());
        auto const found = positions_.find(key);
        if (found != positions_.end()) {
            auto& known = cases_[found->second];
            bool const again = known.aggregated || row["repetition_index"].number() == 0;
            if (aggregate || !again) return known;
        }
        benchmark_case added{shared_, google_name{name}};
        added.imported.id = name;
        added.imported.benchmark = added.name.benchmark;
        added.imported.axes = added.name.axes;
        positions_[key] = cases_.size();
        return cases_.emplace_back(std::move(added));
    }

    static void fail(result& imported, status how, std::string why) {
        imported.how = how;
        imported.error = std::move(why);
    }

    /// The row's numbers under our keys.
    static entries values_of(json_node const& row, bool with_totals) {
        static std::map<std::string, double> const units{
            {"", 1e9}, {"ns", 1e9}, {"us", 1e6}, {"ms", 1e3}, {"s", 1}};
        auto const unit = units.find(row["time_unit"].text_or_empty());
        if (unit == units.end()) throw bad_record{"time_unit is not ns, us, ms or s"};
        if (!row["real_time"].exists()) throw bad_record{"real_time is missing"};
        entries values;
        auto const iterations = positive_in(row["iterations"]);
        for (auto const& [name, key] :
             {std::pair{"real_time", "time_s"}, {"cpu_time", "cpu_time_s"}}) {
            double const time = row[name].number().value_or(std::nan("")) / unit->second;
            if (with_totals && iterations)
                values.push_back({std::string{"total_"} + key, real_cell(time * *iterations), "s"});
            values.push_back({std::string{"per_iter_"} + key, real_cell(time), "s"});
        }
        // A counter may have the name of one of these, and then comes second.
        std::set<std::string_view> standard{"family_index", "per_family_instance_index",
                                            "repetitions",  "repetition_index",
                                            "threads",      "iterations",
                                            "real_time",    "cpu_time"};
        std::set<std::string> taken{standard.begin(), standard.end()};
        if (!row["run_type"].exists()) standard.erase("threads"), standard.erase("repetitions");
        for (auto const& value : values) taken.insert(value.name);
        row.each_member([&](std::string_view name, json_node value) {
            cell const held = value.value();
            if (standard.erase(name) != 0 || std::holds_alternative<bool>(held) ||
                !(value.is_null() || number_of(held)))
                return;
            std::string key{name};
            while (!taken.insert(key).second) key.insert(0, "counter_");
            values.push_back({key, real_cell(value.number()),
                              name == "bytes_per_second"   ? "bytes/s"
                              : name == "items_per_second" ? "items/s"
                              : is_named_as_rate(name)     ? "/s"
                                                           : ""});
        });
        return values;
    }

    static metric& key_for(result& imported, entry const& value) {
        if (imported.metrics.size() > most_keys)
            throw refused_input{"a case is past 5,000 counters"};
        metric& key = imported.at(value.name);
        key.unit = value.unit;
        key.higher_is_better = is_named_as_rate(value.name);
        key.direction_is_guessed = !key.higher_is_better && !value.name.ends_with("_time_s");
        if (value.unit == "s" && value.name.starts_with("total_")) key.combines_as = kind::counter;
        return key;
    }

    void read_row(json_node const& row) {
        auto const [name, aggregate] = split_name(row);
        static std::map<std::string, std::optional<double> figures::*> const kept{
            {"mean", &figures::mean},
            {"median", &figures::median},
            {"stddev", &figures::deviation},
            {"min", &figures::min},
            {"max", &figures::max}};
        if (!aggregate.empty() && !kept.contains(aggregate)) {
            if (aggregate != "cv") other_aggregates_[name].insert(aggregate);
            return;
        }
        bool const broken = row["error_occurred"].is_true();
        bool const skipped = row["skipped"].is_true();
        auto const why = row[broken ? "error_message" : "skip_message"].text_or_empty();
        entries const values = broken || skipped ? entries{} : values_of(row, aggregate.empty());

        benchmark_case& own = case_for(name, row, !aggregate.empty());
        own.rows.add(row.digest());
        if (broken || skipped)
            return fail(own.imported, broken ? status::error : status::skipped, why);
        if (row["label"].is_text() && is_null(value_in(own.imported.labels, "label")))
            own.imported.labels.push_back({"label", row["label"].value()});
        if (!aggregate.empty()) {
            own.aggregated = true;
            // 1.5 gives `repetitions` as 0 if a flag asked for them, but has their count in an
            // aggregate's `iterations`. Before it, only the name can have the count.
            auto repetitions = positive_in(row["repetitions"]);
            if (!repetitions) repetitions = own.name.repeats;
            if (!repetitions && row["run_type"].exists())
                repetitions = positive_in(row["iterations"]);
            for (auto const& value : values) {
                auto& reported = key_for(own.imported, value).reported;
                if (!reported) reported = figures{repetitions};
                (*reported).*kept.at(aggregate) = number_of(value.value);
            }
            return;
        }
        if (own.repetitions == 0) own.imported.iterations = positive_in(row["iterations"]);
        for (auto const& item : values) {
            metric& key = key_for(own.imported, item);
            while (key.numbers.size() < own.repetitions) key.add({});
            key.add(item.value);
        }
        ++own.repetitions;
        if (!row["repetition_index"].exists()) ++own.unnumbered;
    }

    receiver const* out_;
    result shared_{.from = tool::google_benchmark};
    std::string version_;
    double crowding_ = 0; ///< How many threads wanted each CPU as the program began, itself too.
    std::set<std::string> names_;
    std::map<std::string, std::set<std::string>> other_aggregates_;
    std::vector<benchmark_case> cases_;
    std::map<std::string, std::size_t> positions_;
};

} // namespace

bool import_google(json_node const& document, receiver const& out) {
    if (!document["context"].is_object() || !document["benchmarks"].is_array()) return false;
    google_importer{document, out}.deliver();
    return true;
}

} // namespace runsheet::detail::analyzer
