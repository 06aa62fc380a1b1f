#pragma once
// The harness's flags, but for those of its probes.
#include <runsheet/format/parse_numbers.hpp>
#include <runsheet/harness/options.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/terminal/flag_table.hpp>
#include <runsheet/turns/request.hpp>

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace runsheet::detail {

/// A flag's value, as whichever type the flag takes. Each conversion throws for one that is not.
struct flag_value {
    std::string flag;
    std::string text;

    [[nodiscard]] std::uint64_t count(std::uint64_t least = 1) const {
        auto const value = parse_number<std::uint64_t>(text);
        if (!(value >= least))
            refuse(least == 0 ? "a whole number from 0 up" : "a whole number from 1 up");
        return *value;
    }

    [[nodiscard]] double seconds() const {
        auto const value = parse_number<double>(text);
        if (!value || !is_finite(*value) || *value < 0.001) refuse("seconds from 0.001 up");
        return *value;
    }

    [[nodiscard]] std::string const& folder() const {
        if (text.empty()) refuse("a path");
        return text;
    }

    [[nodiscard]] std::string const& name() const {
        if (text.empty() || !is_plain_name(text))
            refuse("letters, digits, '_', '.' and '-', and starts with neither of the last two");
        return text;
    }

    [[noreturn]] void refuse(char const* wanted) const {
        fail<std::invalid_argument>({flag, " takes ", wanted, ", not ", json_of(text)});
    }
};

struct harness_flag {
    flag_text text;
    void (*take)(options& into, flag_value const& given);
};

template <bool options::* Member, bool Value = true>
void set_option(options& into, flag_value const& /*given*/) {
    into.*Member = Value;
}

inline constexpr std::array harness_flags{
    harness_flag{{"-h,--help", "", "Print this and run nothing", "Options"},
                 set_option<&options::help>},
    harness_flag{{"-k,--filter", "REGEX",
                  "Keep ids that match any of these. They are unanchored: n=8 also matches n=80, "
                  "and n=8$ does not",
                  "Choosing experiments"},
                 [](options& o, flag_value const& given) { o.filters.push_back(given.text); }},
    harness_flag{{"-x,--exclude", "REGEX", "Drop ids that match any of these"},
                 [](options& o, flag_value const& given) { o.excludes.push_back(given.text); }},
    harness_flag{
        {"--axis", "NAME=A,B", "Replace an axis's values; 8..4096x8 and 0..100+10 are ranges"},
        [](options& o, flag_value const& given) {
            auto const [name, list] = split_pair(given.flag, "NAME=A,B", given.text);
            for (auto& value : split_values(list)) o.axes[name].push_back(std::move(value));
        }},
    harness_flag{{"--total-partitions", "N", "Deal the experiments into N shares"},
                 [](options& o, flag_value const& given) { o.total_partitions = given.count(); }},
    harness_flag{{"--partition-id", "N", "Run share N, counted from 0"},
                 [](options& o, flag_value const& given) { o.partition_id = given.count(0); }},
    harness_flag{{"--list", "", "Print the chosen ids and run nothing"},
                 set_option<&options::list>},
    harness_flag{{"--dry-run", "", "Say what would run or be resumed, and write nothing"},
                 set_option<&options::dry_run>},

    harness_flag{{"--processes", "N",
                  "Rounds of an experiment, each in a fresh process [10, or fewer if costly; 1 "
                  "with --repeat]",
                  "Sampling"},
                 [](options& o, flag_value const& given) { o.processes = given.count(); }},
    harness_flag{{"--repeat", "N", "Samples in each round [by the time budget]"},
                 [](options& o, flag_value const& given) { o.repeat = given.count(); }},
    harness_flag{
        {"--iterations-per-run", "N", "Iterations in a sample [enough for the clock]"},
        [](options& o, flag_value const& given) { o.sampling.iterations = given.count(); }},
    harness_flag{
        {"--time-budget", "SECONDS",
         "The most that a pass samples, over all its rounds; with a baseline, the time for each "
         "variant [2]"},
        [](options& o, flag_value const& given) { o.sampling.time_budget = given.seconds(); }},

    harness_flag{{"--output-dirname", "FOLDER", "Where files go [output]", "Output"},
                 [](options& o, flag_value const& given) { o.output_dirname = given.folder(); }},
    harness_flag{{"--output-basename", "NAME", "The file of results [results.jsonl]"},
                 [](options& o, flag_value const& given) { o.output_basename = given.name(); }},
    harness_flag{{"--label", "NAME=VALUE", "Add a label, such as commit=abc, to every result"},
                 [](options& o, flag_value const& given) { o.add_label(given.text); }},
    harness_flag{{"--progress-bar", "", "Show progress and time left [on a terminal]"},
                 set_option<&options::progress_bar>},
    harness_flag{{"--no-progress-bar", "", "Do not show them"},
                 set_option<&options::progress_bar, false>},
    harness_flag{{"--print-subprocess", "", "Show what the benchmarks print"},
                 set_option<&options::print_subprocess>},

    harness_flag{{"--subprocess-timeout", "SECONDS", "Kill a round after this long [1800]",
                  "Isolation and resume"},
                 [](options& o, flag_value const& given) { o.sampling.timeout = given.seconds(); }},
    harness_flag{{"--in-process", "", "Start no child process, for a debugger"},
                 set_option<&options::in_process>},
    harness_flag{{one_at_a_time_flag, "", "Run variants one after the other, and not side by side"},
                 set_option<&options::one_at_a_time>},
    harness_flag{{"--no-resume", "", "Start a new run; old results stay"},
                 set_option<&options::no_resume>},
    harness_flag{{"--retry-failed", "", "Run again what failed in the last run"},
                 set_option<&options::retry_failed>},
    harness_flag{{"--run-id", "NAME", "Name the run, so that partitions can share it"},
                 [](options& o, flag_value const& given) { o.run_id = given.name(); }},

    harness_flag{{"--profile-instructions", "",
                  "Add the body's instructions, as Valgrind counts them", "Probes"},
                 set_option<&options::counts_instructions>},
    harness_flag{{"--profile-functions", "",
                  "Add instructions, or Python's calls, and the tables functions and stacks"},
                 set_option<&options::profile_functions>},
    harness_flag{{"--profile-allocations", "",
                  "Add the body's calls of malloc and new, their bytes and their peak"},
                 set_option<&options::counts_allocations>},
    harness_flag{{"--device", "A,B", "Use only these GPUs, such as 0,2"},
                 [](options& o, flag_value const& given) {
                     for (auto& value : split_values(given.text))
                         o.devices.push_back(std::move(value));
                 }},
};

/// Throws for flags that do not go together, and fills in what follows from the others.
inline void settle_options(options& flags) {
    auto const refuse_if = [](bool is_wrong, char const* why) {
        if (is_wrong) throw std::invalid_argument{why};
    };
    refuse_if(flags.partition_id >= flags.total_partitions,
              "--partition-id counts from 0, so it must be less than --total-partitions");
    refuse_if(flags.in_process && flags.processes > 1U,
              "--in-process has one process; leave out --processes");
    refuse_if(flags.in_process && flags.sampling.timeout,
              "--in-process excludes --subprocess-timeout");
    refuse_if(flags.no_resume && flags.retry_failed, "--no-resume excludes --retry-failed");
    if (!flags.processes && (flags.repeat || flags.in_process)) flags.processes = 1;
}

} // namespace runsheet::detail
