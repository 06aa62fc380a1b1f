#include "importers/hyperfine.hpp"

#include "importers/clashes.hpp"
#include "importers/each_benchmark.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

std::string with_all_replaced(std::string text, std::string const& part, std::string const& by) {
    if (part.empty()) return text;
    for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + by.size()))
        text.replace(at, part.size(), by);
    return text;
}

/// As it may have been typed. A value that is in it by chance is replaced too.
std::string with_placeholders(result const& of) {
    std::string command = of.benchmark;
    for (auto const& axis : of.axes)
        command = with_all_replaced(command, cell_text(axis.value), '{' + axis.name + '}');
    return command;
}

bool expands_to(std::string pattern, result const& of) {
    for (auto const& axis : of.axes)
        pattern = with_all_replaced(pattern, '{' + axis.name + '}', cell_text(axis.value));
    return pattern == of.benchmark;
}

/// Gives the expansions of one command the same `benchmark`, so that they are its variants. The
/// file has only the expansions, but has the commands in the same order for all parameters.
void name_by_pattern(std::vector<result>& all) {
    std::map<std::string, std::size_t> places;
    std::map<std::size_t, std::vector<result*>> by_place;
    for (auto& one : all) by_place[places[json_of(values_of(one.axes))]++].push_back(&one);
    for (auto const& [place, variants] : by_place) {
        auto const fits = [&all = variants](result const* one) {
            return std::ranges::all_of(all, [pattern = with_placeholders(*one)](auto const* other) {
                return expands_to(pattern, *other);
            });
        };
        auto const found = std::ranges::find_if(variants, fits);
        std::string const name =
            found != variants.end() ? with_placeholders(**found) : variants.front()->benchmark;
        for (auto* const one : variants) one->benchmark = name;
    }
}

void read_parameters(result& into, json_node const& parameters) {
    parameters.each_member([&](std::string_view name, json_node value) {
        into.axes.push_back({std::string{name}, number_or_text(cell_text(value.value()))});
    });
    std::ranges::sort(into.axes, {}, &entry::name);
}

/// A parameter may be only in `--prepare`, or the command may have a name without it.
void add_hidden_parameters(std::vector<result>& all) {
    std::map<std::string, std::size_t> uses;
    for (auto const& one : all) ++uses[one.id];
    for (auto& one : all) {
        for (auto const& axis : one.axes) {
            if (uses[one.benchmark] > 1 ||
                one.benchmark.find(cell_text(axis.value)) == std::string::npos)
                one.id += '/' + axis.name + '=' + cell_text(axis.value);
        }
    }
}

/// The runs are processes, but they met one state of the machine, which the file does not measure.
/// So they are the samples of one draw.
void read_times(result& into, json_node const& command) {
    metric& time = into.at(wall_key);
    time.unit = "s";
    command["times"].each_item([&](json_node run) { time.add(real_cell(run.number())); });
    if (time.numbers.empty()) throw bad_record{"times is missing"};
    if (std::ranges::any_of(time.numbers, [](double run) { return run <= 0; })) {
        for (std::size_t run = 0; run < time.numbers.size(); ++run) time.make_null(run);
        time.why_missing = "a run was no longer than the shell's start, which hyperfine "
                           "subtracts; give it --shell=none";
        return;
    }
    figures const cpu{.count = static_cast<double>(time.numbers.size()),
                      .mean = command["user"].number().value_or(0) +
                              command["system"].number().value_or(0)};
    if (cpu.mean > 0) into.metrics.push_back({.key = cpu_key, .unit = "s", .reported = cpu});
}

/// `memory_usage_byte` is left out: it is the peak of all that hyperfine has run so far.
result read_command(json_node const& command, std::string const& run) {
    result imported{.from = tool::hyperfine,
                    .run = run,
                    .id = command["command"].text(),
                    .benchmark = command["command"].text(),
                    .iterations = 1,
                    .digest = command.digest()};
    read_parameters(imported, command["parameters"]);
    command["exit_codes"].each_item([&](json_node code) {
        if (code.is_null()) return imported.end_as(status::crashed, "a signal ended it");
        if (code.number() != 0)
            imported.end_as(status::error, "it exited with " + cell_text(code.value()));
    });
    if (imported.how == status::ok) read_times(imported, command);
    return imported;
}

} // namespace

bool import_hyperfine(json_node const& document, receiver const& out) {
    auto const commands = document["results"];
    if (!commands.is_array()) return false;
    bool is_known = false;
    commands.each_item([&](json_node item) {
        if (item["command"].exists() && item["measurements"].exists())
            throw refused_input{"it is hyperfine's JSON with `measurements`, and this runsheet "
                                "reads only that with `times`; use a newer one"};
        is_known = is_known || (item["command"].exists() && item["times"].exists());
    });
    if (!is_known) return false;
    std::string const run = "hyperfine-" + document.digest().substr(0, 8);
    std::vector<result> all;
    each_benchmark(commands, out, [&](json_node item) { all.push_back(read_command(item, run)); });
    add_hidden_parameters(all);
    name_by_pattern(all);
    deliver_run(std::move(all), out);
    return true;
}

} // namespace runsheet::detail::analyzer
