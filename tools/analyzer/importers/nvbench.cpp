#include "importers/nvbench.hpp"

#include "importers/clashes.hpp"

#include <runsheet/format/parse_numbers.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

/// Reads a list of `{"name", "type", "value"}`, whose values are all strings.
entries nvbench_values(json_node const& list) {
    entries values;
    list.each_item([&](json_node item) {
        if (values.size() >= most_keys) throw refused_input{"a list is past 5,000 values"};
        auto const type = item["type"].text_or_empty();
        auto const whole = parse_plain<std::int64_t>(cell_text(item["value"].value()));
        values.push_back({item["name"].text(), type == "int64" && whole ? cell{*whole}
                                               : type == "float64"
                                                   ? real_cell(item["value"].number())
                                                   : item["value"].value()});
    });
    return values;
}

/// A time's figures have one tag each, such as `nv/cold/time/gpu/mean`. Takes them from `tags`.
void read_nvbench_time(result& into, std::map<std::string, entry>& tags, std::string const& measure,
                       std::string const& clock, std::string const& key) {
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
    metric& built = into.at(key);
    built.unit = "s";
    built.reported = given;
    if (relative) built.reported->deviation = *relative * *given.mean;
}

void read_nvbench_summaries(result& into, json_node const& summaries) {
    std::map<std::string, entry> tags;
    summaries.each_item([&](json_node item) {
        if (tags.size() >= most_keys) throw refused_input{"a state is past 5,000 summaries"};
        auto const hint = item["hint"].text_or_empty();
        tags[item["tag"].text()] = {"", value_in(nvbench_values(item["data"]), "value"),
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
        metric& key = into.at(name);
        key.unit = held.unit;
        key.higher_is_better = held.unit.ends_with("/s") || tag.ends_with("utilization");
        key.direction_is_guessed = !key.higher_is_better && held.unit.empty();
        if (!number_of(held.value)) key.type = value_class::text;
        key.add(std::move(held.value));
    }
}

/// Makes a result of each state in one document.
class nvbench_importer {
public:
    nvbench_importer(json_node const& document, receiver const& out)
        : out_{&out}, run_{"nvbench-" + document.digest().substr(0, 8)},
          version_{document["meta"]["version"]["nvbench"]["string"].value()} {
        document["meta"]["argv"].each_item([&](json_node item) {
            if (suite_.empty()) suite_ = item.text().substr(item.text().find_last_of("/\\") + 1);
        });
        document["devices"].each_item([&](json_node node) {
            if (node.is_object()) models_[cell_text(node["id"].value())] = node["name"].text();
        });
        document["benchmarks"].each_item([&](json_node benchmark) {
            benchmark["states"].each_item([&](json_node state) { read_state(benchmark, state); });
        });
    }

    void deliver() { deliver_run(std::move(states_), *out_); }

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
        result imported{.from = tool::nvbench,
                        .run = run_,
                        .how = state["is_skipped"].is_true() ? status::skipped : status::ok,
                        .suite = suite_,
                        .benchmark = benchmark["name"].text(),
                        .axes = nvbench_values(state["axis_values"]),
                        .error = state["skip_reason"].text_or_empty(),
                        .context = {{"tool_version", version_}},
                        .digest = state.digest()};
        // nvbench reports an exception as a skip.
        if (imported.error.starts_with("Unexpected error")) imported.how = status::error;
        imported.id = imported.benchmark;
        state["axis_values"].each_item([&](json_node item) {
            imported.id += '/' + item["name"].text() + '=' + axis_text(item["value"].value());
        });
        if (auto const number = cell_text(state["device"].value()); models_.contains(number)) {
            imported.axes.push_back({"device", device_name(number)});
            imported.device_id = "/device=" + device_name(number);
            imported.id += imported.device_id;
            imported.context.push_back({"gpu", models_[number]});
        }
        read_nvbench_summaries(imported, state["summaries"]);
        states_.push_back(std::move(imported));
    } catch (bad_record const& error) {
        out_->warn("skipped the state " + cell_text(state["name"].value()) + " of " +
                   cell_text(benchmark["name"].value()) + ": " + error.what());
    }

    receiver const* out_;
    std::string run_;
    cell version_;
    std::string suite_;
    std::map<std::string, std::string> models_;
    std::map<std::string, std::string> devices_;
    std::map<std::string, std::size_t> model_uses_;
    std::vector<result> states_;
};

} // namespace

bool import_nvbench(json_node const& document, receiver const& out) {
    if (!document["devices"].exists() || !document["benchmarks"].is_array()) return false;
    auto const major = document["meta"]["version"]["json"]["major"];
    if (major.number() != 1) {
        throw refused_input{"it has version " + (major.is_null() ? "0" : cell_text(major.value())) +
                            " of nvbench's JSON, and this runsheet reads only version 1"};
    }
    nvbench_importer{document, out}.deliver();
    return true;
}

} // namespace runsheet::detail::analyzer
