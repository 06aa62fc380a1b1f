#pragma once
// Programs that know nothing of runsheet: Google Benchmark's, nvbench's, and any command.
#include "importers/google_name.hpp"
#include "pairs/contender.hpp"

#include <runsheet/format/take_until.hpp>
#include <runsheet/metrics/times.hpp>
#include <runsheet/record/run_id.hpp>
#include <runsheet/results/append.hpp>
#include <runsheet/results/readings.hpp>
#include <runsheet/results/rounds.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// As the harness's default.
inline constexpr std::chrono::minutes longest_process{30};

class google_program final : public contender {
public:
    /// `help` is what it prints for `--help`.
    google_program(entrant given, std::string const& help) : contender{std::move(given)} {
        refuse({"--benchmark_out", "--benchmark_list_tests", "--help"});
        if (help.find("--benchmark_context") != std::string::npos)
            given_.arguments.push_back(
                concat({"--benchmark_context=", ab_side_label, "=", given_.side}));
    }

    std::vector<result> survey(std::string const& folder) override {
        std::filesystem::remove(folder);
        auto const all = listed({});
        // What the program prints of its own is there with no case too.
        auto const noise = listed({"--benchmark_filter=^$"});
        std::set<std::string> seen{noise.begin(), noise.end()};
        std::vector<result> cases;
        for (auto const& name : all) {
            if (seen.insert(name).second)
                cases.push_back({.from = tool::google_benchmark, .id = name});
        }
        if (cases.empty()) throw unusable_program{line().shown + " lists no benchmark"};
        for (auto& one : cases) one.plain_id = google_name{one.id}.plain;
        return cases;
    }

    [[nodiscard]] child_command command_for(result const& which, round_request const& /*asked*/,
                                            std::string const& folder) const override {
        child_command command =
            line().with(around_arguments({"--benchmark_min_time=0.03"}, for_one(which, folder)));
        command.time_limit = longest_process;
        return command;
    }

    [[nodiscard]] bool may_have_company(child_result const& /*alone*/,
                                        result const& measured) const override {
        return measured.id.find("/manual_time") == std::string::npos;
    }

    /// Each try at an iteration count has a dump, and the last is the one that is reported.
    [[nodiscard]] std::optional<trace_plan> trace_for(result const& measured,
                                                      std::string const& folder) const override {
        if (google_name{measured.id}.threads > 1) return std::nullopt;
        word_list flags = for_one(measured, folder);
        flags.insert(flags.end(), {"--benchmark_min_time=0.1", "--benchmark_repetitions=1"});
        return trace_plan{{"--zero-before=_ZN9benchmark5State16StartKeepRunningEv",
                           "--dump-before=_ZN9benchmark5State17FinishKeepRunningEv"},
                          around_arguments({}, flags),
                          -1};
    }

private:
    [[nodiscard]] word_list listed(word_list more) const {
        more.emplace_back("--benchmark_list_tests=true");
        child_command command = line().with(around_arguments({}, more));
        command.output = output_use::replied;
        child_result const child = run_to_end(std::move(command));
        if (!child.ended_well() && more.size() == 1)
            throw unusable_program{line().shown + ' ' + describe_end(child)};
        word_list names;
        for (std::string_view text = child.reply; !text.empty();)
            names.emplace_back(take_until(text, "\n"));
        return names;
    }

    /// Its builds differ in their regular expressions, and in all of them a dot stands for any
    /// sign.
    static word_list for_one(result const& which, std::string const& folder) {
        std::string pattern = which.id;
        std::ranges::replace_if(
            pattern,
            [](char c) { return std::string_view{"\\^$|?*+()[]{}"}.find(c) != std::string::npos; },
            '.');
        return {"--benchmark_filter=^" + pattern + '$', "--benchmark_out=" + folder + json_file,
                "--benchmark_out_format=json"};
    }
};

class nvbench_program final : public contender {
public:
    explicit nvbench_program(entrant given) : contender{std::move(given)} {
        refuse({"-b", "--benchmark", "--json", "--jsonbin", "-l", "--list", "--help"});
    }

    std::vector<result> survey(std::string const& folder) override {
        return surveyed_by(briefly({}, folder), folder);
    }

    [[nodiscard]] bool surveys_by_running() const override { return true; }
    [[nodiscard]] bool may_have_company(child_result const& /*alone*/,
                                        result const& /*measured*/) const override {
        return false;
    }

    /// An axis whose value cannot be spelt keeps all its values, and so do the devices.
    [[nodiscard]] child_command command_for(result const& which, round_request const& /*asked*/,
                                            std::string const& folder) const override {
        word_list flags{"--benchmark", which.benchmark};
        for (auto const& axis : which.axes) {
            std::string const choice = axis.name + '=' + cell_text(axis.value);
            bool const is_device = !which.device_id.empty() && &axis == &which.axes.back();
            if (!is_device && choice.find_first_of("[],: ") == std::string::npos)
                flags.insert(flags.end(), {"--axis", choice});
        }
        child_command command = briefly(flags, folder);
        command.time_limit = longest_process;
        return command;
    }

private:
    /// It reports what it has when its timeout comes.
    [[nodiscard]] child_command briefly(word_list flags, std::string const& folder) const {
        flags.insert(flags.begin(), {"--json", folder + json_file});
        return line().with(around_arguments({"--timeout", "0.25"}, flags));
    }
};

/// One experiment, whose one sample is a whole run of the command.
class timed_command final : public contender {
public:
    using contender::contender;

    std::vector<result> survey(std::string const& folder) override {
        std::filesystem::remove(folder);
        return {result{.id = "command", .suite = "command", .benchmark = "command"}};
    }

    /// Two that write files may write the same ones.
    [[nodiscard]] bool may_have_company(child_result const& alone,
                                        result const& /*measured*/) const override {
        return alone.used.ru_oublock == 0;
    }

    [[nodiscard]] child_command command_for(result const& /*which*/, round_request const& /*asked*/,
                                            std::string const& /*folder*/) const override {
        child_command command = line().with(given_.arguments);
        command.output = output_use::dropped;
        command.time_limit = longest_process;
        return command;
    }

    [[nodiscard]] result result_of(child_result const& child, result const& which,
                                   std::string const& folder) const override {
        using std::chrono::nanoseconds;
        auto const cpu = child.cpu_time();
        WallTime const wall_time{round<nanoseconds>(child.charged), child.charged};
        CpuTime const cpu_time{round<nanoseconds>(cpu), cpu};
        row_source wall_keys{wall_time};
        row_source cpu_keys{cpu_time};
        result call;
        take_one_call(call, std::array<metric_source*, 2>{&wall_keys, &cpu_keys});
        result whole = which;
        begin_attempt(whole, new_run_id(), 0);
        merge(whole, std::move(call));
        whole.labels = {{ab_side_label, given_.side}, {"command", line().shown}};
        if (child.ended_well()) replace_results(folder, whole);
        return contender::result_of(child, which, folder);
    }

    [[nodiscard]] std::optional<trace_plan>
    trace_for(result const& /*measured*/, std::string const& /*folder*/) const override {
        return trace_plan{{}, given_.arguments};
    }
};

} // namespace runsheet::detail::analyzer
