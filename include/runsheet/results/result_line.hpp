#pragma once
// One line of results.jsonl, for the writer, resume and the reader. docs/file-format.md says what
// each member holds. A member's name is its key, and they are written in this order.
#include <runsheet/format/json_value.hpp>
#include <runsheet/format/version.hpp>
#include <runsheet/results/context.hpp>
#include <runsheet/results/stored_value.hpp>
#include <runsheet/results/warning.hpp>
#include <runsheet/schema/columns.hpp>

#include <boost/describe/class.hpp>
#include <boost/describe/descriptor_by_pointer.hpp>
#include <boost/describe/enum.hpp>
#include <boost/describe/enum_to_string.hpp>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail {

/// How an experiment ended.
BOOST_DEFINE_ENUM_CLASS(status, ok, skipped, error, crashed, timeout)

constexpr bool is_failure(status of) { return of != status::ok && of != status::skipped; }

template <described_enum Enum>
std::string name_of(Enum value) {
    return boost::describe::enum_to_string(value, "");
}

/// Why a sample is in no figure, where `mark` has the trait `marks_disturbed`.
inline std::string why_left_out(std::string_view mark) {
    return "a sample in which " + std::string{mark} + " is set is left out";
}

/// What a schema said of one key. Passes and traits are names, so that a reader can take the file
/// of a later version that has more of them.
struct key_description {
    value_class type = value_class::real;
    std::optional<std::string> unit{};
    runsheet::kind kind = runsheet::kind::gauge;
    std::optional<direction> better{};
    std::optional<std::string> pass{};
    std::optional<std::vector<std::string>> traits{}; ///< The files of 0.1.0 have none.
};
BOOST_DESCRIBE_STRUCT(key_description, (), (type, unit, kind, better, pass, traits))

/// How the samples of one pass were taken.
struct pass_description {
    std::uint64_t iterations = 0; ///< In each sample.
    std::uint64_t samples = 0;
    bool after_cupti = false;
};
BOOST_DESCRIBE_STRUCT(pass_description, (), (iterations, samples, after_cupti))

/// One process's share of an experiment. Its samples follow those of the round before.
struct round_description {
    by_name<std::uint64_t> samples{}; ///< By pass.
    /// What a fixed piece of work took in this process. It says how fast the machine was.
    std::optional<double> reference_time_s{};
    /// The share of the untraced samples' wall time in which the body waited for a CPU.
    std::optional<double> cpu_wait{};
    by_name<std::optional<double>> pooled{};
    /// Equal for the rounds of variants that ran back to back.
    std::optional<std::int64_t> turn{};
};
BOOST_DESCRIBE_STRUCT(round_description, (), (samples, reference_time_s, cpu_wait, pooled, turn))

struct result_line {
    int runsheet = format_version;
    std::string run{};
    std::string id{};
    detail::status status = detail::status::ok;
    std::string suite{};
    std::string benchmark{};
    by_name<stored_value> axes{};
    std::chrono::sys_time<std::chrono::microseconds> timestamp{};
    std::optional<std::uint64_t> iterations{};
    by_name<std::vector<stored_value>> metrics{};
    by_name<stored_value> first_call{};
    by_name<std::string> missing{};
    std::optional<std::string> error{};
    result_context context{};
    by_name<key_description> keys{};
    by_name<pass_description> passes{};
    std::vector<round_description> rounds{};
    std::optional<std::string> timed_by{};
    std::uint64_t threads = 1;
    by_name<std::optional<double>> pooled{};
    std::optional<double> noise{};
    std::vector<warning> warnings{};
    std::vector<warning_kind>
        warning_kinds{}; ///< Of the first of `warnings`, which are written as texts.
    std::optional<std::string> output{};
    std::optional<std::uint64_t> lost_events{};
    std::int64_t attempt = 0;
    bool replaces_damaged = false;
    std::string checksum{};
    std::string fingerprint{};
    bool runsheet_end = true;
};
BOOST_DESCRIBE_STRUCT(result_line, (),
                      (runsheet, run, id, status, suite, benchmark, axes, timestamp, iterations,
                       metrics, first_call, missing, error, context, keys, passes, rounds, timed_by,
                       threads, pooled, noise, warnings, warning_kinds, output, lost_events,
                       attempt, replaces_damaged, checksum, fingerprint, runsheet_end))

/// The key of a member of one of these structs.
template <auto Member>
inline constexpr std::string_view key_of =
    boost::describe::descriptor_by_pointer<public_members<owner_of<Member>>, Member>::name;

} // namespace runsheet::detail
