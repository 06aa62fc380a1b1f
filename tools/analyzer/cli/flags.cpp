#include "cli/flags.hpp"

#include "cli/parse_flags.hpp"

#include "model/names.hpp"
#include "sql/database.hpp"

#include <runsheet/format/lists.hpp>
#include <runsheet/format/parse_numbers.hpp>
#include <runsheet/terminal/arguments.hpp>

#include <CLI/CLI.hpp>
#include <boost/describe/enum_from_string.hpp>

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {
namespace {

/// Every command and flag, described to CLI11.
class command_parser {
public:
    command_parser(command_line& into, std::string const& version) : into_{&into} {
        app_.get_formatter()->column_width(30);
        app_.set_version_flag("--version", "runsheet " + version);
        app_.require_subcommand(0, 1);
        app_.footer(
            "FILES are files, folders or - for standard input: results and events of "
            "runsheet, records of\n"
            "PyTorch/XLA, JSON of Google Benchmark or nvbench, traces of torch.profiler, "
            "and TORCH_TRACE logs.\n"
            "The exit status is 0, or 1 for a regression, 2 for unusable input, or 3 where a\n"
            "comparison is inconclusive.\n");
        add_sheet();
        add_compare();
        add_ab();
        add_bisect();
        add_history();
        add_compiles();
        add_speedup();
        add_sql();
        add_export();
        add_html();
        add_profile();
        begin("doctor", "Say what this machine can measure, and check GPU time on known kernels");
        command_->footer("The exit status is 1 if a number is wrong, or CUDA crashes or hangs.\n"
                         "Having no GPU is no failure.\n");
    }

    bool parse(int argc, char const* const* argv) {
        into_->compare.gate.command.assign(argv + std::min(argc, 1), argv + argc);
        if (argc > 1 &&
            (argv[1] == std::string_view{"ab"} || argv[1] == std::string_view{"bisect"} ||
             argv[1] == std::string_view{"profile"})) {
            auto const* const mark = std::find(argv, argv + argc, std::string_view{"--"});
            if (mark != argv + argc) passed_on_.assign(mark + 1, argv + argc);
            argc = static_cast<int>(mark - argv);
        }
        if (!parse_flags(app_, argc, argv,
                         [this](std::string const& extra) { return why_extra(extra); }))
            return false;
        if (app_.get_subcommands().empty())
            throw std::invalid_argument{"give a command\n" + app_.help()};
        into_->command = app_.get_subcommands().front()->get_name();
        into_->duel.arguments = passed_on_;
        into_->profile.command = passed_on_;
        return true;
    }

private:
    using take_text = std::function<void(std::string const&)>;

    std::string why_extra(std::string const& argument) const {
        if (app_.get_subcommands().empty())
            return json_of(argument) + " is not a command; there are sheet, compare, ab, bisect, "
                                       "history, compiles, speedup, "
                                       "sql, export, html, profile and doctor";
        if (argument.starts_with('-'))
            return unknown_flag(*app_.get_subcommands().front(), argument) +
                   (app_.got_subcommand("ab") || app_.got_subcommand("bisect")
                        ? ". A flag for the programs goes after --"
                        : "");
        if (app_.got_subcommand("profile"))
            return "put -- before the command, such as: runsheet profile -- " + argument;
        return "unexpected argument " + json_of(argument) + "; see --help";
    }

    void begin(std::string const& name, std::string const& help) {
        command_ = app_.add_subcommand(name, help)->footer("");
        add("--format", "NAME", "table, csv, jsonl or markdown [table]",
            [this](std::string const& text) {
                if (!boost::describe::enum_from_string(text.c_str(), into_->format))
                    throw std::invalid_argument{
                        "--format takes table, csv, jsonl or markdown, not " + json_of(text)};
            });
    }

    CLI::Option* add(std::string const& name, std::string const& type, std::string const& help,
                     take_text take) {
        return add_repeatable(*command_, name, type, help, std::move(take));
    }

    CLI::Option* add_text(std::string const& name, std::string const& type, std::string& target,
                          std::string const& help, std::vector<std::string> const& choices = {}) {
        return add(name, type, help, [name, choices, &target](std::string const& text) {
            if (text.empty()) throw std::invalid_argument{name + " cannot be empty"};
            if (!choices.empty() && std::ranges::count(choices, text) == 0)
                throw std::invalid_argument{name + " takes " + joined(choices, " or ") + ", not " +
                                            json_of(text)};
            target = text;
        });
    }

    /// Commas part the values, but for `\,`.
    void add_list(std::string const& name, std::string const& type,
                  std::vector<std::string>& target, std::string const& help) {
        add(name, type, help, [&target](std::string const& text) {
            std::ranges::move(split_values(text), std::back_inserter(target));
        });
    }

    /// `store` gets a number from `least` to `most`.
    void add_number(std::string const& name, std::string const& type, double least, double most,
                    std::string const& help, std::function<void(double)> store) {
        add(name, type, help, [=](std::string const& text) {
            bool const marked = type == "PERCENT" && text.ends_with('%');
            auto const value = parse_plain<double>(text.substr(0, text.size() - (marked ? 1 : 0)));
            if (!(value >= least && value <= most)) {
                throw std::invalid_argument{name + " takes " + lower_case(type) + " from " +
                                            json_of(least) + " to " + json_of(most) + ", not " +
                                            json_of(text)};
            }
            store(value.value_or(least));
        });
    }

    CLI::Option* add_positional(std::string const& name, std::string const& help, int most,
                                take_text take) {
        return add_values(*command_, name, help, std::move(take))->expected(1, most);
    }

    void add_files(std::string const& name = "FILES",
                   int most = CLI::detail::expected_max_vector_size) {
        add_positional(name, "Files, folders, or - for standard input", most,
                       [this](std::string const& path) { into_->from.paths.push_back(path); })
            ->allow_extra_args(most > 1);
    }

    void add_condition(std::string const& name, selection& chosen, std::string const& help) {
        add(name, "NAME=VALUE", help,
            [name, &chosen](std::string const& text) { chosen.add_condition(name, text); });
    }

    void add_selection() {
        auto& chosen = into_->from.chosen;
        add("-k,--filter", "REGEX",
            "Keep ids that match any of these. Regular expressions, unanchored",
            [&chosen](std::string const& text) { chosen.add_pattern("--filter", text, true); });
        add("-x,--exclude", "REGEX", "Drop ids that match any of these",
            [&chosen](std::string const& text) { chosen.add_pattern("--exclude", text, false); });
        add_condition("--where", chosen,
                      "Keep results with this axis, label, run, status, host and so on");
    }

    void add_directions(given_directions& given) {
        add_list("--higher-is-better", "KEY", given.higher,
                 "Say this of keys whose file does not; * matches anything");
        add_list("--lower-is-better", "KEY", given.lower, "The same for the other way");
    }

    void add_gate() {
        auto& gate = into_->compare.gate;
        add_number("--min-change", "PERCENT", 0, 1000, "The smallest change that counts [3]",
                   [&gate](double value) { gate.min_change = value / 100; });
        add_number("--min-count-change", "PERCENT", 0, 1000,
                   "The same for instructions, and other counts that repeat closely [0.2]",
                   [&gate](double value) { gate.min_count_change = value / 100; });
        add_number("--confidence", "PERCENT", 50, 99.9999, "That noise alone fails nothing [95]",
                   [&gate](double value) { gate.risk = 1 - value / 100; });
        add_list("--key", "KEY", gate.keys,
                 "Compare only these [the times, and what the schemas declare]");
        add_number("--assume-noise", "PERCENT", 0, 1000,
                   "How far two processes differ, where there are few "
                   "[60 for a host's time, or 100 on a crowded machine; else 10]",
                   [&gate](double value) { gate.assumed_noise = value / 100; });
        add_list("--ignore-key", "KEY", gate.ignored_keys, "Leave these out; * matches anything");
        add_directions(gate.directions);
    }

    void add_sides() {
        add_condition("--old", into_->compare.before,
                      "As --where, for the old side alone, such as run=NAME");
        add_condition("--new", into_->compare.after, "As --where, for the new side alone");
        auto& gate = into_->compare.gate;
        auto* const all = command_->add_flag("--all-runs", gate.all_runs,
                                             "Use a side's runs of other builds and commits too");
        command_->add_flag("--latest", gate.latest_only, "Use only each experiment's latest run")
            ->excludes(all);
        command_->add_flag("--across-machines,--across-gpus", gate.across_machines,
                           "Compare results of different CPUs or GPUs");
    }

    void add_strict() {
        command_->add_flag("--strict", into_->compare.gate.strict,
                           "Also fail for what is missing, unsure or not comparable");
    }

    void add_sheet() {
        begin("sheet", "A row of statistics for each experiment and run");
        add_files();
        add_selection();
        add_list("--columns", "A,B", into_->sheet.columns,
                 "These columns, in this order; * matches anything");
        command_->add_flag("--latest", into_->sheet.latest, "Only each experiment's latest result");
        add_text("--compat", "xla", into_->compat,
                 "The columns and rules of XLA's result_analyzer.py", {"xla"});
    }

    void add_compare() {
        begin("compare", "Find regressions from OLD to NEW, or between the last two runs of OLD");
        add_files("OLD", 1);
        add_files("NEW", 1);
        add_selection();
        add_gate();
        add_sides();
        add_strict();
    }

    CLI::Option* add_side(std::string const& name, std::string const& help) {
        return add_positional(name, help, 1,
                              [this](std::string const& side) { into_->sides.push_back(side); });
    }

    /// Returns the flag `--run`.
    CLI::Option* add_duel() {
        auto& duel = into_->duel;
        command_->footer("Arguments after -- go to both programs.\n");
        auto* const run = add_text("--run", "COMMAND", into_->build.run,
                                   "The program, in each revision's own folder");
        add_text("--build", "COMMAND", into_->build.build, "What builds it there")->needs(run);
        command_->add_flag("--command", duel.are_commands,
                           "Time whole command lines, which need no benchmark library");
        add("-k,--filter", "REGEX", "Keep ids that match any of these",
            [&duel](std::string const& text) { duel.wanted.filters.push_back(text); });
        add("-x,--exclude", "REGEX", "Drop ids that match any of these",
            [&duel](std::string const& text) { duel.wanted.excludes.push_back(text); });
        add_number("--time-budget", "SECONDS", 0, 1e7,
                   "When to end a comparison, sure or not [300]",
                   [&duel](double value) { duel.time_budget = value; });
        command_->add_flag(one_at_a_time_flag, duel.one_at_a_time,
                           "Never run the two sides side by side");
        add_text("--output-dirname", "FOLDER", duel.output_dirname, "Keep every result there");
        add_gate();
        return run;
    }

    void add_ab() {
        begin("ab", "Say whether a change is slower, by running both sides in turns");
        add_side("OLD", "A benchmark program; with --command a command line; with --run a revision")
            ->required();
        add_side("NEW", "Another [with --run, the work tree]");
        add_duel();
        add_strict();
    }

    void add_bisect() {
        begin("bisect", "Find the commit that made a regression");
        add_side("GOOD", "A revision from before it")->required();
        add_side("BAD", "A later one that has it")->required();
        add_duel()->required();
    }

    void add_history() {
        begin("history", "Find where each experiment stepped or crept, over many runs");
        add_files();
        add_selection();
        add_gate();
    }

    void add_compiles() {
        begin("compiles", "Say why torch.compile took its time, or with two FILES what changed");
        add_files();
        add_selection();
    }

    void add_speedup() {
        auto& speedup = into_->speedup;
        begin("speedup", "Speedups over a baseline along one axis, with their geomean");
        add_files();
        add_selection();
        add_text("--axis", "NAME", speedup.axis, "The axis whose values compete [dynamo]");
        add_text("--baseline", "VALUE", speedup.baseline,
                 "The value that the others are measured against");
        add_text("--baseline-run", "NAME", speedup.baseline_run,
                 "same, oldest or latest [same; oldest with --compat]",
                 {"same", "oldest", "latest"});
        add_text("--key", "KEY", speedup.key, "What is compared [the time, by its clock]");
        add_directions(speedup.directions);
        add_text(
            "--report", "NAME", speedup.report,
            "latest or history [both]; with --compat latest_grouped, speedup, latest or histogram",
            {"latest", "history", "latest_grouped", "speedup", "histogram"});
        auto* const compat = add_text("--compat", "xla", into_->compat,
                                      "The reports and rules of XLA's aggregate.py", {"xla"});
        add_list("--backends", "A,B", speedup.backends, "With --compat [inductor,openxla+dynamo]");
        add_text("--accelerator", "TEXT", speedup.accelerator,
                 "With --compat: part of the GPU's name")
            ->needs(compat);
        command_->get_option("--backends")->needs(compat);
    }

    void add_sql() {
        begin("sql", "Query results, samples and event tables with SQLite");
        add_positional("QUERY", "SQL", 1, [this](std::string const& text) {
            into_->query = text;
        })->required();
        add_files();
        add_text("--database", "FILE", into_->database,
                 "Add FILES to this database, and query all of it");
    }

    void add_export() {
        begin(
            "export",
            "Write results for ClickHouse, as Google Benchmark's JSON, or for PyTorch's dashboard");
        add_files();
        add_text("--to", "NAME", into_->export_to, "clickhouse, google-benchmark or pytorch",
                 {"clickhouse", "google-benchmark", "pytorch"})
            ->required();
        add_text("-o,--output", "PATH", into_->output,
                 "For clickhouse a folder [clickhouse], else a file [standard output]");
        add_selection();
        command_->add_flag("--repetitions", into_->repetitions,
                           "For google-benchmark, a row for each sample");
    }

    void add_html() {
        begin("html", "Write a report with plots, as one file that works offline");
        add_files();
        add_text("-o,--output", "FILE", into_->output, "Where it goes [report.html]");
        add_text("--title", "TEXT", into_->html.title, "Its heading [the suites' names]");
        add("--against", "PATH", "The old results to compare with [the run before the latest]",
            [this](std::string const& path) { into_->html.old_paths.push_back(path); });
        add_selection();
        add_gate();
        add_sides();
    }

    void add_profile() {
        auto& profile = into_->profile;
        command_ =
            app_.add_subcommand("profile", "GPU time by kernel for any program")
                ->footer("The command comes after --. Its output and exit status pass through.\n");
        add_text("--output-dirname", "FOLDER", profile.output.output_dirname,
                 "Where files go [output]");
        add_text("--name", "TEXT", profile.name,
                 "The experiment's name [the program and its script]");
        add("--label", "NAME=VALUE", "Add a label, such as commit=abc",
            [&profile](std::string const& text) { profile.output.add_label(text); });
    }

    CLI::App app_{"Reads benchmark results, to tabulate, compare, query and plot them.",
                  "runsheet"};
    CLI::App* command_ = nullptr; ///< The one being described.
    command_line* into_;
    std::vector<std::string> passed_on_;
};

} // namespace

bool parse_command_line(command_line& into, std::string const& version, int argc,
                        char const* const* argv) {
    return command_parser{into, version}.parse(argc, argv);
}

} // namespace runsheet::detail::analyzer
