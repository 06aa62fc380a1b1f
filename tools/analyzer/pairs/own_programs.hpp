#pragma once
// Programs that are built on runsheet.
#include "judge/gate.hpp"
#include "pairs/contender.hpp"

#include <runsheet/format/json.hpp>
#include <runsheet/results/draws.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// One that is run as a user would run it: that of an earlier release, or a script under
/// `runsheet-torch`.
class whole_run_program : public contender {
public:
    explicit whole_run_program(entrant given) : contender{std::move(given)} {
        refuse({"--output-dirname", "--output-basename", "--run-id", "--list", "--dry-run",
                "--total-partitions", "--partition-id", "--retry-failed", "--help"});
        given_.arguments.insert(given_.arguments.end(),
                                {"--label", ab_side_label + ('=' + given_.side)});
    }

    std::vector<result> survey(std::string const& folder) override {
        return surveyed_by(line().with(around_arguments(sampling(2), {"--output-dirname", folder})),
                           folder,
                           "; it must use runsheet, Google Benchmark or nvbench, and for any "
                           "other program give --command");
    }

    [[nodiscard]] bool surveys_by_running() const override { return true; }

    // A process makes as many calls as a usual round does, and so meets the same stalls. That is 25
    // samples, and of a slow body as many as fit in 0.2 s.
    [[nodiscard]] child_command command_for(result const& which, round_request const& /*asked*/,
                                            std::string const& folder) const override {
        auto const times = wall_times(which);
        double const sample = times.empty() ? 1 : std::ranges::min(times);
        return line().with(
            for_one(which, sampling(std::lround(std::clamp(0.2 / sample, 2.0, 25.0))), folder));
    }

    /// The first call has the first dump. Python's functions are not the machine's.
    [[nodiscard]] std::optional<trace_plan> trace_for(result const& measured,
                                                      std::string const& folder) const override {
        std::string const compiler = cell_text(value_in(measured.context, "compiler"));
        if (compiler.empty() || compiler.starts_with("Python") || measured.threads > 1)
            return std::nullopt;
        std::string const body = "_ZN8runsheet6detail11erased_body";
        auto const iterations = whole_cell(std::ceil(measured.iterations.value_or(1) / 4));
        return trace_plan{
            {"--dump-after=" + body + "*E3runEm"},
            for_one(measured,
                    {"--in-process", "--repeat", "1", "--iterations-per-run", json_of(iterations)},
                    folder),
            2,
            body};
    }

private:
    [[nodiscard]] word_list sampling(long samples) const {
        if (is_given("--repeat")) return {};
        if (!is_given("--time-budget")) return {"--repeat", std::to_string(samples)};
        return is_given("--processes") ? word_list{} : word_list{"--processes", "1"};
    }

    /// Any other filter would add to this one, and a counting pass gives the same each time.
    [[nodiscard]] word_list for_one(result const& which, word_list const& more,
                                    std::string const& folder) const {
        word_list words;
        for (auto at = given_.arguments.begin(); at < given_.arguments.end(); ++at) {
            if (*at == "-k" || *at == "--filter") {
                if (at + 1 != given_.arguments.end()) ++at;
            } else if (!at->starts_with("--filter=") && !at->starts_with("-k") &&
                       *at != "--profile-instructions" && *at != "--profile-functions" &&
                       *at != "--profile-allocations") {
                words.push_back(*at);
            }
        }
        words.insert(words.end(), more.begin(), more.end());
        words.insert(words.end(), {"--filter", '^' + literal_pattern(which.id) + '$',
                                   "--output-dirname", folder});
        return words;
    }
};

/// One that answers a `round_request`, and so takes turns by sample.
class turn_taking_program final : public whole_run_program {
public:
    using whole_run_program::whole_run_program;

    /// Empty if the request did not reach it, as in a container, or is of another version.
    std::vector<result> survey(std::string const& folder) override {
        child_command command = requesting({}, folder);
        command.arguments.emplace_back("--list");
        child_result const child = run_to_end(std::move(command));
        if (!child.ended_well()) throw unusable_program{line().shown + ' ' + describe_end(child)};
        auto all = results_in(folder);
        std::filesystem::remove_all(folder);
        return all;
    }

    [[nodiscard]] bool surveys_by_running() const override { return false; }
    [[nodiscard]] bool takes_turns() const override { return true; }

    [[nodiscard]] child_command command_for(result const& /*which*/, round_request const& asked,
                                            std::string const& folder) const override {
        return requesting(asked, folder);
    }

    /// Its start and its set-up then run ten times as fast.
    [[nodiscard]] std::optional<trace_plan> trace_for(result const& measured,
                                                      std::string const& folder) const override {
        auto plan = whole_run_program::trace_for(measured, folder);
        if (!plan) return plan;
        std::erase(plan->arguments, "--in-process");
        plan->callgrind_flags.emplace_back("--instr-atstart=no");
        plan->environment = {concat(
            {request_variable, "=", json_of(round_request{.id = measured.id, .is_traced = true})})};
        return plan;
    }

private:
    [[nodiscard]] child_command requesting(round_request const& asked,
                                           std::string const& folder) const {
        child_command command = line().with(around_arguments({}, {"--output-dirname", folder}));
        command.variable = concat({request_variable, "=", json_of(asked)});
        command.time_limit = std::chrono::minutes{30}; // Until it tells its own.
        return command;
    }
};

} // namespace runsheet::detail::analyzer
