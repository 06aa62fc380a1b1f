#pragma once
// What the analyzer makes of a result, and what importers give besides.

#include "model/cell.hpp"
#include "model/statistics.hpp"

#include <runsheet/results/context.hpp>
#include <runsheet/results/draws.hpp>
#include <runsheet/results/result.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace runsheet::detail::analyzer {

inline constexpr char const* gpu_key = "per_iter_cuda_time_s"; ///< The sum over its work.
inline constexpr char const* gpu_busy_key = "per_iter_cuda_busy_time_s";
inline constexpr char const* operators_key = "per_iter_op_cpu_time_s";
/// Says which of the two programs of `runsheet ab` gave a result.
inline constexpr char const* ab_side_label = "ab_side";

/// Names one try at one experiment, for its result and for its events.
std::string attempt_name(std::string const& run, std::string const& id, cell const& attempt);

/// The column of a part of the context. Those that 0.1.0 lacked have a prefix, which leaves their
/// plain names to users' axes and labels.
std::string context_column(std::string_view name);

/// Equal for two copies of one result, and for no others.
inline std::string result_identity(result const& of) {
    return attempt_name(of.run, of.id, of.attempt) + of.digest;
}

/// Of the samples, to notice two results that claim to be one.
double checksum_of(result const& of);

/// Its timestamp, unless the clock had been set back: attempts rise within a file even then.
std::optional<double> place_in_time(result const& of);

/// A script runs once, and that is both its first call and its sample.
bool is_one_call(result const& of);

/// The first call, less what its iterations take later.
std::optional<double> compile_time(result const& of);

using result_list = std::vector<result const*>;

/// As the last of these results that has the key describes it. Null if none has.
metric const* key_among(result_list const& results, std::string const& name);

/// The status and the start of the error, for a result that is not ok.
std::string cause_of(result const& of);

/// Its label `commit`, or else that of its context. Empty if there is neither.
std::string commit_of(result const& of);

/// Whether it has that key, and a number for it.
bool has_numbers(result const& of, std::string_view key);

/// The GPU's time is the time during which it worked. Only a result that lacks that is judged by
/// the sum, whatever traits its file gave the two.
void choose_gpu_time(result& imported);

/// Gives each counter its per-iteration twin, unless the file had one, and applies the marks.
void derive_keys(result& of);

/// Gives each key the traits that it has in any of these, which are about to be compared. So a
/// trait that has just been declared holds against an older baseline too.
void share_traits(std::vector<result*> const& results);

/// The counter of which `key` is the value per iteration, or else `key` itself.
metric const& total_behind(result const& of, metric const& key);

/// One row of an event table.
struct event {
    std::string table;
    entries values;
    std::string identity{}; ///< The same whenever it is loaded.
};

/// A row of events has no `keys`, so the format lets the suffix that a type gave stand for its
/// unit. It decides how a number is shown and stored, and never a verdict.
std::string_view unit_of_event_key(std::string_view key);

/// Where importers put what they find.
struct receiver {
    std::function<void(result)> on_result;
    std::function<void(event)> on_event;
    std::function<void(std::string const&)> warn;
};

} // namespace runsheet::detail::analyzer
