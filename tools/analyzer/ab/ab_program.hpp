#pragma once
// One of the two programs of `runsheet ab`, which runs afresh for each measurement.
#include "loading/result_store.hpp"

#include <runsheet/posix/child.hpp>

#include <chrono>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// A signal has asked `ab` to end.
struct interrupted : std::runtime_error {
    interrupted() : std::runtime_error{"interrupted"} {}
};

/// The old program or the new one.
class ab_program {
public:
    /// `side` names its folder within `parent`, and labels its results.
    ab_program(std::string program, std::vector<std::string> arguments, std::string const& parent,
               std::string const& side)
        : program_{std::move(program)}, arguments_{std::move(arguments)},
          folder_{parent + '/' + side} {
        arguments_.insert(arguments_.end(), {"--label", ab_side_label + ('=' + side)});
        if (access(program_.c_str(), needs_python() ? R_OK : X_OK) != 0)
            throw_errno("run", program_);
        if (std::filesystem::is_directory(program_)) throw_errno("run", program_, EISDIR);
    }

    /// A counting pass gives the same each time, so later runs leave it out.
    void stop_counting() {
        for (char const* const flag :
             {"--profile-instructions", "--profile-functions", "--profile-allocations"})
            std::erase(arguments_, flag);
    }

    /// Later runs choose one experiment each, and any other filter would add to that.
    void stop_filtering() {
        for (auto at = arguments_.begin(); at != arguments_.end();) {
            bool const has_value_apart = *at == "-k" || *at == "--filter";
            bool const is_filter =
                has_value_apart || at->starts_with("--filter=") || at->starts_with("-k");
            at = is_filter ? arguments_.erase(
                                 at, at + (has_value_apart && at + 1 != arguments_.end() ? 2 : 1))
                           : at + 1;
        }
    }

    /// The results of one run with `flags`. Throws if it gave none, or stopped early.
    std::vector<result> run(std::vector<std::string> const& flags) {
        std::string const output = folder_ + '/' + std::to_string(++runs_);
        std::vector<std::string> command{program_};
        if (needs_python()) command = {"/usr/bin/env", "python3", absolute_path(program_)};
        command.insert(command.end(), arguments_.begin(), arguments_.end());
        command.insert(command.end(), flags.begin(), flags.end());
        command.insert(command.end(), {"--output-dirname", output});
        // The harness has its own limit for each experiment.
        child_result const child = child_process{
            {command.front(), command, ".", "", std::chrono::hours{24 * 365},
             [](std::string_view) {}}}.wait();
        if (child.how == ending::interrupted) throw interrupted{};
        std::string const sheet = output + "/results.jsonl";
        bool const ran = child.how == ending::exited && WEXITSTATUS(child.status) < 2;
        if (!ran || !std::filesystem::exists(sheet)) {
            throw std::invalid_argument{
                program_ + (child.how == ending::exited ? " " : " was ") +
                describe_ending(child.status) + " and left no whole run" +
                (ran ? "; it must call runsheet::main, or in Python Suite.main" : "") +
                (child.output_tail.empty() ? "" : ". It printed:\n" + child.output_tail)};
        }
        input from{{sheet}};
        for (auto const& table :
             {output + "/kernels.jsonl", output + "/operators.jsonl", output + "/stacks.jsonl"}) {
            if (std::filesystem::exists(table)) from.paths.push_back(table);
        }
        result_store const found{from};
        std::vector<result> results;
        for (auto const* const outline : found.outlines()) results.push_back(found.whole(outline));
        return results;
    }

private:
    /// An executable one names its own interpreter.
    [[nodiscard]] bool needs_python() const {
        return program_.ends_with(".py") && access(program_.c_str(), X_OK) != 0;
    }

    std::string program_;
    std::vector<std::string> arguments_;
    std::string folder_;
    std::size_t runs_ = 0;
};

} // namespace runsheet::detail::analyzer
