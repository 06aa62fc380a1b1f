#pragma once
// What every importer makes and every command reads.
#include "model/cell.hpp"
#include "model/key_index.hpp"
#include "model/statistics.hpp"

#include <runsheet/results/pass.hpp>
#include <runsheet/results/result_line.hpp>
#include <runsheet/schema/columns.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace runsheet::detail::analyzer {

inline constexpr char const* wall_key = "per_iter_time_s";
inline constexpr char const* cpu_key = "per_iter_cpu_time_s";
inline constexpr char const* gpu_key = "per_iter_cuda_time_s"; ///< The sum over its work.
inline constexpr char const* gpu_busy_key = "per_iter_cuda_busy_time_s";
inline constexpr char const* operators_key = "per_iter_op_cpu_time_s";
/// Says which of the two programs of `runsheet ab` gave a result.
inline constexpr char const* ab_side_label = "ab_side";

/// One key of one result.
struct metric {
    std::string key;
    std::string unit{};
    value_class type = value_class::real;
    kind combines_as = kind::gauge;
    bool higher_is_better = false;
    bool direction_is_guessed =
        false; ///< Another tool's key, of which nothing says which is better.
    trait traits{};
    std::string pass = name_of(runsheet::pass::untraced);
    std::optional<double> iterations{}; ///< In each sample of its pass.

    std::vector<double> numbers{}; ///< One for each sample; NaN where that is no number.
    std::vector<cell> cells{};     ///< The samples, only if `numbers` cannot hold them all.
    cell first{};
    std::optional<double> pooled{};
    std::vector<std::size_t>
        round_sizes{}; ///< Samples in each round; empty where the file does not say.
    std::vector<double> round_pooled{};
    std::optional<figures> reported{}; ///< From a tool that kept no samples.
    std::string why_missing{};
    std::string imported_as{}; ///< The other tool's name for it.
    std::string convention{};  ///< How that tool worked it out, where it has several ways.
    /// What disturbed samples held, by their position. They are null above, and so in no figure.
    std::map<std::size_t, cell> left_out{};

    [[nodiscard]] bool is_numeric() const {
        return type != value_class::text && type != value_class::tally;
    }

    [[nodiscard]] bool is_untraced() const { return pass == name_of(runsheet::pass::untraced); }

    /// It is of a pass that counts in a process of its own, because a flag asked for it.
    [[nodiscard]] bool is_counted_apart() const {
        return pass == name_of(runsheet::pass::instructions) ||
               pass == name_of(runsheet::pass::allocations);
    }

    /// The code decides it, so a comparison takes it unasked.
    [[nodiscard]] bool is_count() const {
        return type == value_class::integer && combines_as == kind::counter &&
               pass != name_of(runsheet::pass::gpu_counters) &&
               !has(traits, trait::depends_on_machine) && !has(traits, trait::device_time) &&
               !has(traits, trait::marks_disturbed) && !has(traits, trait::changes_conditions);
    }

    /// A comparison takes it unasked. Of a counter, it takes the key for one iteration.
    [[nodiscard]] bool is_device_time() const {
        return has(traits, trait::device_time) && is_numeric() && combines_as != kind::counter;
    }

    [[nodiscard]] std::optional<direction> better() const {
        if (has(traits, trait::no_better_direction)) return std::nullopt;
        return higher_is_better ? direction::higher : direction::lower;
    }

    void add(cell value) {
        double const number = number_of(value).value_or(std::numeric_limits<double>::quiet_NaN());
        bool const fits = is_null(value) || std::holds_alternative<double>(value) ||
                          std::abs(number) < exact_integers;
        if (!fits || !cells.empty()) {
            while (cells.size() < numbers.size()) cells.push_back(from_number(cells.size()));
            cells.push_back(std::move(value));
        }
        numbers.push_back(number);
    }

    /// Null past the last.
    [[nodiscard]] cell sample(std::size_t index) const {
        if (index >= numbers.size()) return {};
        return cells.empty() ? from_number(index) : cells[index];
    }

    /// As the file has it, even if it is left out.
    [[nodiscard]] cell stored_sample(std::size_t index) const {
        auto const aside = left_out.find(index);
        return aside != left_out.end() ? aside->second : sample(index);
    }

    /// The round of a sample, from 0. Null where the file does not say.
    [[nodiscard]] cell round_of(std::size_t index) const {
        for (std::size_t round = 0; round < round_sizes.size(); index -= round_sizes[round++]) {
            if (index < round_sizes[round]) return count_cell(round);
        }
        return {};
    }

    /// The samples that are numbers.
    [[nodiscard]] std::vector<double> known() const {
        std::vector<double> finite = numbers;
        std::erase_if(finite, [](double value) { return !std::isfinite(value); });
        return finite;
    }

    /// In the first call too. Empty if neither that nor any sample is a number.
    [[nodiscard]] std::optional<bool> is_all_zero() const {
        auto values = known();
        if (auto const value = number_of(first)) values.push_back(*value);
        if (values.empty()) return std::nullopt;
        return std::ranges::count(values, 0.0) == std::ssize(values);
    }

    [[nodiscard]] figures summary() const { return reported ? *reported : summarise(known()); }

    /// The one figure that stands for it, and that figure's name.
    [[nodiscard]] std::pair<char const*, std::optional<double>> headline() const {
        if (pooled) return {"pooled", pooled};
        figures const all = summary();
        if (combines_as == kind::peak) return {"max", all.max};
        if (reported && !all.median) return {"mean", all.mean};
        return {"median", all.median};
    }

private:
    [[nodiscard]] cell from_number(std::size_t index) const {
        double const number = numbers[index];
        if (type == value_class::boolean && std::isfinite(number)) return number != 0;
        return type == value_class::integer ? whole_cell(number) : real_cell(number);
    }
};

/// Names one try at one experiment, for its result and for its events.
std::string attempt_name(std::string const& run, std::string const& id, cell const& attempt);

/// The column of a part of the context. Those that 0.1.0 lacked have a prefix, which leaves their
/// plain names to users' axes and labels.
std::string context_column(std::string_view name);

/// What a kernel, an operator or a chain of calls, costs in one iteration.
struct cost_part {
    std::string name;
    double cost = 0; ///< Seconds, or estimated cycles of a chain.
    double instructions = 0;
    std::string path{};
    std::string library_call{};
    double mean_cost = cost; ///< A time's `cost` is a median, which misses a part that seldom runs.
};

/// What wrote a result.
enum class tool : std::uint8_t { runsheet, xla, google_benchmark, nvbench, torch_profiler };

/// One experiment of one run.
struct result {
    tool from = tool::runsheet;
    std::string run{};
    std::string id{};
    status how = status::ok;
    std::string suite{};
    std::string benchmark{};
    entries axes{};
    std::optional<double> timestamp{};
    std::optional<double> iterations{};
    double first_iterations = 1; ///< In the first call, on each thread.
    double threads = 1;
    std::string time_key = wall_key; ///< The time for one iteration, by the experiment's clock.
    std::vector<metric> metrics{};
    std::string error{};
    std::string output{}; ///< The last that a failed process printed.
    entries context{};
    entries labels{};
    std::optional<entries> environment{}; ///< Empty where the file does not record it.
    std::size_t rounds = 0;               ///< 0 where the file does not say.
    std::vector<double> slowness{};       ///< The logarithm of the reference time of each round.
    std::vector<double> waiting{}; ///< What waiting for a CPU added to that, for a wall time.
    std::vector<double> turns{};   ///< Of each round, where variants ran back to back.
    /// Where samples do unlike work, as a trace's steps can, a number from 0 for each one's kind.
    std::vector<std::size_t> sample_kinds{};
    std::vector<warning> warnings{};
    bool after_cupti = false;
    cell attempt{};
    bool replaces_damaged = false;
    std::string digest{};    ///< Tells results apart where there is no `attempt`.
    bool ambiguous = false;  ///< Another experiment of its run had the same name.
    std::string device_id{}; ///< The end of `id`, where that names a GPU or a rank.
    std::string plain_id{};  ///< `id` without what only says how to measure, where that differs.
    std::vector<cost_part> kernels{};
    std::vector<cost_part> operators{};
    std::vector<cost_part> stacks{};
    std::vector<std::string> raised_marks{}; ///< Its keys that say that their pass is incomplete.
    mutable key_index positions{};

    [[nodiscard]] metric const* find(std::string_view key) const {
        std::size_t const position = positions.find(metrics, key);
        return position == metrics.size() ? nullptr : &metrics[position];
    }

    /// Adds the key if it is new. The reference lasts until the next key is added.
    metric& at(std::string_view key) {
        std::size_t const position = positions.find(metrics, key);
        return position == metrics.size() ? metrics.emplace_back(metric{std::string{key}})
                                          : metrics[position];
    }

    [[nodiscard]] std::string const& id_to_pair() const { return plain_id.empty() ? id : plain_id; }

    /// Its timestamp, unless the clock had been set back: attempts rise within a file even then.
    [[nodiscard]] std::optional<double> place_in_time() const {
        auto const number = number_of(attempt);
        return number && timestamp ? std::max(*timestamp, *number / 1e6) : timestamp;
    }

    /// Equal for two copies of one result, and for no others.
    [[nodiscard]] std::string identity() const { return attempt_name(run, id, attempt) + digest; }

    /// Of the samples, to notice two results that claim to be one.
    [[nodiscard]] double checksum() const {
        double sum = 0;
        for (auto const& key : metrics) {
            sum += std::transform_reduce(
                key.numbers.begin(), key.numbers.end(), 0.0, std::plus{},
                [](double value) { return std::isfinite(value) ? value : 0; });
        }
        return sum;
    }

    /// A script runs once, and that is both its first call and its sample.
    [[nodiscard]] bool is_one_call() const {
        metric const* const total = find("total_time_s");
        return total != nullptr && total->numbers.size() == 1 &&
               number_of(total->first) == total->numbers.front();
    }

    /// The first call, less what its iterations take later.
    [[nodiscard]] std::optional<double> compile_time() const {
        metric const* const total = find("total_time_s");
        metric const* const key = find(wall_key);
        if (how != status::ok || total == nullptr || key == nullptr) return std::nullopt;
        if (is_one_call()) return std::nullopt;
        auto const first = number_of(total->first);
        auto const usual = key->summary().median;
        return first && usual ? std::optional{*first - *usual * first_iterations} : std::nullopt;
    }
};

using result_list = std::vector<result const*>;

/// As the last of these results that has the key describes it. Null if none has.
metric const* key_among(result_list const& results, std::string const& name);

/// The name of a key's first call: `first_x`, or `first(x)` if the former is a key of one of these.
std::string first_call_name(std::string const& key, result_list const& results);

/// The key whose first call has that name. Null if there is none, or `name` is a key itself.
metric const* key_of_first_call(result const& of, std::string_view name);

/// The status and the start of the error, for a result that is not ok.
std::string cause_of(result const& of);

/// Its label `commit`, or else what a CI system said. Empty if there is neither.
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
