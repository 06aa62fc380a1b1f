#include "importers/pytest_benchmark.hpp"

#include "importers/clashes.hpp"
#include "importers/dated_run.hpp"
#include "importers/each_benchmark.hpp"
#include "importers/guessed_keys.hpp"

#include <runsheet/format/take_until.hpp>

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

/// What all the tests of a document share.
result pytest_session(json_node const& document) {
    auto const machine = document["machine_info"];
    auto const both = [&](char const* name, char const* version) {
        return machine[name].is_null() ? cell{}
                                       : cell{cell_text(machine[name].value()) + ' ' +
                                              cell_text(machine[version].value())};
    };
    auto const cpu = machine["cpu"];
    auto const commit = cell_text(document["commit_info"]["id"].value());
    auto const date = parse_date(document["datetime"].text_or_empty());
    result shared{
        .from = tool::pytest_benchmark,
        .run = run_name(date, "pytest", document.digest()),
        .timestamp = date,
        .context = {{"tool_version", document["version"].value()},
                    {"host", machine["node"].value()},
                    {"os", both("system", "release")},
                    {"cpu", cpu[cpu["brand_raw"].exists() ? "brand_raw" : "brand"].value()},
                    {"cpus", cpu["count"].value()},
                    {"compiler", both("python_implementation", "python_version")},
                    {"commit",
                     commit == "unversioned" || commit == "unknown" ? cell{} : text_cell(commit)}}};
    if (document["commit_info"]["dirty"].is_true()) shared.labels.push_back({"dirty", true});
    return shared;
}

/// The file has an object's `repr`, often with its address. So an object goes by its part of the
/// test's id, where the id has one part for each parameter.
entries pytest_axes(json_node const& test) {
    entries axes = test["params"].members();
    std::string const id = cell_text(test["param"].value());
    bool const has_parts = std::ranges::count(id, '-') + 1 == std::ssize(axes);
    std::string_view rest = id;
    for (auto& axis : axes) {
        std::string const part{take_until(rest, "-")}, text = cell_text(axis.value);
        if (text.starts_with("UNSERIALIZABLE["))
            axis.value = has_parts ? part : text.substr(0, text.find(" at 0x"));
    }
    return axes;
}

/// All rounds ran in one process, so they are the samples of one draw.
void read_rounds(result& into, json_node const& test) {
    static std::set<std::string> const wall_clocks{"", "perf_counter", "time", "monotonic",
                                                   "default_timer"};
    std::string const timer = test["options"]["timer"].text_or_empty();
    if (timer == "process_time" || timer == "thread_time") into.time_key = cpu_key;
    auto const stats = test["stats"];
    into.iterations = positive_in(stats["iterations"]);
    metric& time = into.at(into.time_key);
    time.unit = "s";
    time.iterations = into.iterations;
    time.convention =
        (wall_clocks.contains(timer) ? "wall time" : "by the timer " + timer) +
        (test["options"]["disable_gc"].is_true() ? " without the garbage collector" : "");
    stats["data"].each_item([&](json_node round) { time.add(real_cell(round.number())); });
    if (!time.numbers.empty()) return;
    if (!stats["mean"].number()) throw bad_record{"stats has no mean"};
    time.reported = figures{.count = stats["rounds"].number(),
                            .min = stats["min"].number(),
                            .median = stats["median"].number(),
                            .mean = stats["mean"].number(),
                            .max = stats["max"].number()};
    // The file has 0 for the deviation of one round.
    if (time.reported->count > 1) time.reported->deviation = stats["stddev"].number();
}

result read_test(json_node const& test, result imported) {
    imported.id = test["fullname"].text();
    imported.suite = imported.id.substr(0, imported.id.find("::"));
    imported.benchmark = imported.id.substr(0, imported.id.find('[', imported.suite.size()));
    imported.axes = pytest_axes(test);
    imported.digest = test.digest();
    read_rounds(imported, test);
    if (!test["group"].is_null()) imported.labels.push_back({"group", test["group"].value()});
    for (auto& [name, value] : values_of(test["extra_info"].members())) {
        if (number_of(value) && !std::holds_alternative<bool>(value)) {
            add_guessed_key(imported, name).add(std::move(value));
        } else if (is_null(value_in(imported.labels, name))) {
            imported.labels.push_back({name, std::move(value)});
        }
    }
    return imported;
}

} // namespace

bool import_pytest_benchmark(json_node const& document, receiver const& out) {
    auto const tests = document["benchmarks"];
    if (!document["machine_info"].is_object() || !tests.is_array()) return false;
    result const shared = pytest_session(document);
    std::vector<result> all;
    each_benchmark(tests, out, [&](json_node test) { all.push_back(read_test(test, shared)); });
    deliver_run(std::move(all), out);
    return true;
}

} // namespace runsheet::detail::analyzer
