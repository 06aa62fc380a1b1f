#pragma once
// nvbench's JSON, which has summaries and no samples.
#include <runsheet/format/parse_numbers.hpp>
#include <runsheet/report/json_node.hpp>
#include <runsheet/report/result.hpp>

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace runsheet::detail::report {

/// Reads a list of `{"name", "type", "value"}`, whose values are all strings.
inline entries nvbench_values(json_node const& list) {
    entries values;
    list.each_item([&](json_node each) {
        if (values.size() >= most_keys) throw refused_input{"a list is past 5,000 values"};
        auto const type = each["type"].text_or_empty();
        auto const whole = parse_plain<std::int64_t>(cell_text(each["value"].value()));
        values.push_back({each["name"].text(), type == "int64" && whole ? cell{*whole}
                                               : type == "float64"
                                                   ? real_cell(each["value"].number())
                                                   : each["value"].value()});
    });
    return values;
}

/// A time's figures have one tag each, such as `nv/cold/time/gpu/mean`. Takes them from `tags`.
inline void read_nvbench_time(result& into, std::map<std::string, entry>& tags,
                              std::string const& measure, std::string const& clock,
                              std::string const& key) {
    auto const take = [&](std::string const& figure) {
        auto const found = tags.extract("nv/" + measure + "/time/" + clock + '/' + figure);
        return found ? number_of(found.mapped().value) : std::nullopt;
    };
    auto const count = tags.find("nv/" + measure + "/sample_size");
    figures const given{.count =
                            count == tags.end() ? std::nullopt : number_of(count->second.value),
                        .min = take("min"),
                        .median = take("median"),
                        .mean = take("mean"),
                        .deviation = take("stdev/absolute"),
                        .max = take("max")};
    auto const relative = take("stdev/relative");
    if (!given.mean || into.find(key) != nullptr) return;
    metric& made = into.at(key);
    made.unit = "s";
    made.reported = given;
    if (relative) made.reported->deviation = *relative * *given.mean;
}

inline void read_nvbench_summaries(result& into, json_node const& summaries) {
    std::map<std::string, entry> tags;
    summaries.each_item([&](json_node each) {
        if (tags.size() >= most_keys) throw refused_input{"a state is past 5,000 summaries"};
        auto const hint = each["hint"].text_or_empty();
        tags[each["tag"].text()] = {"", value_in(nvbench_values(each["data"]), "value"),
                                    hint == "duration"    ? "s"
                                    : hint == "bytes"     ? "bytes"
                                    : hint == "byte_rate" ? "bytes/s"
                                    : hint == "item_rate" ? "items/s"
                                                          : ""};
    });
    read_nvbench_time(into, tags, "cold", "cpu", wall_key);
    read_nvbench_time(into, tags, "cpu_only", "cpu", wall_key);
    read_nvbench_time(into, tags, "cold", "gpu", gpu_key);
    read_nvbench_time(into, tags, "batch", "gpu", "per_iter_batch_cuda_time_s");
    for (auto& [tag, held] : tags) {
        std::string name = tag.substr(tag.starts_with("nv/") ? 3 : 0);
        std::ranges::replace(name, '/', '_');
        if (held.unit == "s") name += "_s";
        if (is_null(held.value) || into.find(name) != nullptr) continue;
        metric& made = into.at(name);
        made.unit = held.unit;
        made.higher_is_better = held.unit.ends_with("/s") || tag.ends_with("utilization");
        if (!number_of(held.value)) made.type = value_class::text;
        made.add(std::move(held.value));
    }
}

class nvbench_importer {
public:
    nvbench_importer(json_node const& document, receiver const& out)
        : out_{&out}, run_{"nvbench-" + document.digest().substr(0, 8)} {
        document["meta"]["argv"].each_item([&](json_node each) {
            if (suite_.empty()) suite_ = each.text().substr(each.text().find_last_of("/\\") + 1);
        });
        document["devices"].each_item([&](json_node each) {
            if (each.is_object()) models_[cell_text(each["id"].value())] = each["name"].text();
        });
        document["benchmarks"].each_item([&](json_node benchmark) {
            benchmark["states"].each_item([&](json_node state) { read_state(benchmark, state); });
        });
    }

    void deliver() {
        std::map<std::string, std::size_t> seen;
        for (auto& each : states_) {
            each.ambiguous = uses_[each.id] > 1;
            std::size_t const use = ++seen[each.id];
            if (use == 2) {
                out_->warn("error: several states are named " + each.id +
                           ", so none of them can be compared; rename them");
            }
            if (use > 1) each.id += " #" + std::to_string(use);
            out_->on_result(std::move(each));
        }
    }

private:
    /// A GPU goes by its model, since its number differs from machine to machine.
    std::string const& device_name(std::string const& number) {
        auto const [known, added] = devices_.emplace(number, models_[number]);
        if (!added) return known->second;
        if (auto const count = ++model_uses_[known->second]; count > 1)
            known->second += " #" + std::to_string(count);
        return known->second;
    }

    void read_state(json_node const& benchmark, json_node const& state) try {
        result made{.from = tool::nvbench,
                    .run = run_,
                    .how = state["is_skipped"].is_true() ? status::skipped : status::ok,
                    .suite = suite_,
                    .benchmark = benchmark["name"].text(),
                    .axes = nvbench_values(state["axis_values"]),
                    .error = state["skip_reason"].text_or_empty(),
                    .digest = state.digest()};
        // nvbench reports an exception as a skip.
        if (made.error.starts_with("Unexpected error")) made.how = status::error;
        made.id = made.benchmark;
        state["axis_values"].each_item([&](json_node each) {
            made.id += '/' + each["name"].text() + '=' + axis_text(each["value"].value());
        });
        if (auto const number = cell_text(state["device"].value()); models_.contains(number)) {
            made.axes.push_back({"device", device_name(number)});
            made.device_id = "/device=" + device_name(number);
            made.id += made.device_id;
            made.context = {{"gpu", models_[number]}};
        }
        read_nvbench_summaries(made, state["summaries"]);
        ++uses_[made.id];
        states_.push_back(std::move(made));
    } catch (bad_record const& error) {
        out_->warn("skipped the state " + cell_text(state["name"].value()) + " of " +
                   cell_text(benchmark["name"].value()) + ": " + error.what());
    }

    receiver const* out_;
    std::string run_;
    std::string suite_;
    std::map<std::string, std::string> models_;
    std::map<std::string, std::string> devices_;
    std::map<std::string, std::size_t> model_uses_;
    std::map<std::string, std::size_t> uses_;
    std::vector<result> states_;
};

/// False if `document` is not nvbench's.
inline bool import_nvbench(json_node const& document, receiver const& out) {
    if (!document["devices"].exists() || !document["benchmarks"].is_array()) return false;
    auto const major = document["meta"]["version"]["json"]["major"];
    if (major.number() != 1) {
        throw refused_input{"it has version " + (major.is_null() ? "0" : cell_text(major.value())) +
                            " of nvbench's JSON, and this runsheet reads only version 1"};
    }
    nvbench_importer{document, out}.deliver();
    return true;
}

} // namespace runsheet::detail::report
