#pragma once
#include <runsheet/measure/sampling.hpp>
#include <runsheet/results/append.hpp>
#include <runsheet/suite/definition.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace runsheet::detail {

/// The command line, checked.
struct options : output_options {
    std::vector<std::string> filters;
    std::vector<std::string> excludes;
    std::map<std::string, std::vector<std::string>> axes;
    std::size_t total_partitions = 1;
    std::size_t partition_id = 0;

    std::optional<std::uint64_t> processes; ///< Empty where the cost of a round is to decide.
    std::optional<std::uint64_t> repeat;
    sampling_settings sampling;

    std::optional<std::string> run_id;
    bool no_resume = false;
    bool retry_failed = false;

    bool counts_instructions = false;
    bool counts_allocations = false;
    bool profile_functions = false;

    std::vector<std::string> devices;
    bool in_process = false;
    bool one_at_a_time = false;
    bool print_subprocess = false;
    bool progress_bar = false;
    bool list = false;
    bool dry_run = false;
    bool help = false;

    /// The probe flags and the program's own options, as given: they may change any result.
    std::vector<std::string> own_arguments;

    [[nodiscard]] bool counts_anything() const {
        return counts_instructions || counts_allocations || profile_functions;
    }

    /// The counting pass that gives a benchmark's functions. `untraced` stands for none.
    [[nodiscard]] pass pass_by_function(benchmark_definition const& of) const {
        return !profile_functions           ? pass::untraced
               : of.counts_calls != nullptr ? pass::calls
                                            : pass::instructions;
    }

    [[nodiscard]] std::string lock_path() const {
        return concat({output_dirname, "/.", output_basename, ".lock"});
    }
};

inline constexpr seconds usual_budget{2};

/// How one benchmark is sampled: as the flags say, or else as it says itself, or else by default.
struct sampling_rules {
    std::optional<std::uint64_t> repeat;
    std::optional<std::uint64_t> iterations; ///< On each thread.
    seconds budget;
    seconds timeout;

    sampling_rules(options const& flags, sampling_settings const& own)
        : repeat{flags.repeat},
          iterations{flags.sampling.iterations ? flags.sampling.iterations : own.iterations},
          budget{
              flags.sampling.time_budget.value_or(own.time_budget.value_or(usual_budget.count()))},
          timeout{flags.sampling.timeout.value_or(own.timeout.value_or(1800))} {}
};

} // namespace runsheet::detail
