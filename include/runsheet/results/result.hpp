#pragma once

// The one result. A round fills it, the harness merges and stores it, every importer makes it, and
// every command and table reads it. docs/file-format.md says what is stored of it.

#include <runsheet/results/key_index.hpp>
#include <runsheet/results/metric.hpp>

#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runsheet::detail {

inline constexpr char const* total_wall_key = "total_time_s";
inline constexpr char const* wall_key = "per_iter_time_s";
inline constexpr char const* cpu_key = "per_iter_cpu_time_s";

/// How an experiment ended.
BOOST_DEFINE_ENUM_CLASS(status, ok, skipped, error, crashed, timeout)

constexpr bool is_failure(status of) { return of != status::ok && of != status::skipped; }

/// What a comparison makes of a warning. `noise` is what taking turns allows for, and with
/// `no_cuda` the result's GPU work may all have failed.
BOOST_DEFINE_ENUM_CLASS(warning_kind, other, noise, no_cuda)

struct warning {
    std::string text{};
    warning_kind kind = warning_kind::other;

    void put_json(text_buffer& out) const { put_quoted(out, text); }
};

/// How the samples of one pass were taken.
struct pass_description {
    std::uint64_t iterations = 0; ///< In each sample.
    std::uint64_t samples = 0;
    bool after_cupti = false;
};
BOOST_DESCRIBE_STRUCT(pass_description, (), (iterations, samples, after_cupti))

using pass_list = by_name<pass_description>;

/// All zeros for a pass that took no sample.
inline pass_description pass_in(pass_list const& passes, std::string_view name) {
    for (auto const& [held, taken] : passes) {
        if (held == name) return taken;
    }
    return {};
}

inline pass_description pass_in(pass_list const& passes, pass which) {
    return pass_in(passes, enumerator_name(which));
}

/// One process's share of an experiment. Its samples follow those of the round before.
struct round_description {
    by_name<std::uint64_t> samples{}; ///< By pass.
    /// What a fixed piece of work took in this process. It says how fast the machine was.
    std::optional<double> reference_time_s{};
    /// The share of the untraced samples' wall time in which the body waited for a CPU.
    std::optional<double> cpu_wait{};
    std::uint64_t earlier_calls = 0; ///< Of the body, before the first of those samples.
    by_name<std::optional<double>> pooled{};
    /// Equal for the rounds of variants that ran back to back.
    std::optional<std::int64_t> turn{};
    /// What a cache line took to another CPU and back, where the body used several threads.
    std::optional<double> handoff_time_s{};
};
BOOST_DESCRIBE_STRUCT(round_description, (),
                      (samples, reference_time_s, cpu_wait, earlier_calls, pooled, turn,
                       handoff_time_s))

/// What only the harness needs, and only until the result has all its rounds.
struct result_progress {
    std::uint64_t earlier_rounds = 0;
    std::uint64_t planned_rounds = 0; ///< 0 until that is decided.
    std::int64_t saved = 0;           ///< In microseconds since the epoch.
    bool has_returned = false;        ///< False for what a child had so far.
    bool answer_is_wrong = false;     ///< A check failed, so no round's time counts.
    /// Its later passes need CUPTI from the first NVTX call on, and so a process of their own.
    bool awaits_passes = false;
};
BOOST_DESCRIBE_STRUCT(result_progress, (),
                      (earlier_rounds, planned_rounds, saved, has_returned, answer_is_wrong,
                       awaits_passes))

/// What a kernel, an operator or a chain of calls, costs in one iteration.
struct cost_part {
    std::string name;
    double cost = 0; ///< Seconds, or estimated cycles of a chain.
    double instructions = 0;
    std::string path{};
    std::string library_call{};
    double mean_cost = cost; ///< A time's `cost` is a median, which misses a part that seldom runs.
};

/// How often a function of Python's was called, and how many calls were made within those.
struct caller_part {
    std::string name;
    double times_called = 0;
    double inclusive_calls = 0;
};

/// What wrote a result.
enum class tool : std::uint8_t {
    runsheet,
    xla,
    google_benchmark,
    nvbench,
    torch_profiler,
    pytest_benchmark,
    hyperfine,
    pytorch, ///< Its `benchmarks/dynamo`, or its benchmark database.
};

/// One experiment of one run, or some of its rounds.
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
    std::optional<entries> environment{};  ///< Empty where the file does not record it.
    std::string timed_by = total_wall_key; ///< The counter behind `time_key`.
    pass_list passes{};
    std::vector<round_description> rounds{}; ///< None where the file does not say.
    std::vector<warning> warnings{};
    std::optional<std::uint64_t> lost_events{};
    cell attempt{};
    bool replaces_damaged = false;
    std::string fingerprint{};
    result_progress progress{};

    // The analyzer finds these, and they are not stored.

    /// Where samples do unlike work, as a trace's steps can, a number from 0 for each one's kind.
    std::vector<std::size_t> sample_kinds{};
    std::string digest{};    ///< Tells results apart where there is no `attempt`.
    bool ambiguous = false;  ///< Another experiment of its run had the same name.
    std::string device_id{}; ///< The end of `id`, where that names a GPU or a rank.
    std::string plain_id{};  ///< `id` without what only says how to measure, where that differs.
    std::string machine{};   ///< Its host, if that takes turns with others.
    /// What it says that an iteration works on, by unit. Each has every amount that it may mean.
    by_name<std::vector<double>> work{};
    std::vector<cost_part> kernels{};
    std::vector<cost_part> operators{};
    std::vector<cost_part> stacks{};
    std::vector<cost_part> first_call_stacks{};
    std::vector<caller_part> callers{};
    std::vector<caller_part> first_call_callers{};
    bool stacks_count_calls = false;         ///< In place of both instructions and cycles.
    std::vector<std::string> raised_marks{}; ///< Its keys that say that their pass is incomplete.
    mutable key_index positions{};

    [[nodiscard]] metric const* find(std::string_view key) const {
        std::size_t const position = positions.find(metrics, key);
        return position == metrics.size() ? nullptr : &metrics[position];
    }

    /// Adds the key if it is new. The reference lasts until the next key is added.
    [[gnu::noinline]] metric& at(std::string_view key) {
        std::size_t const position = positions.find(metrics, key);
        if (position == metrics.size()) metrics.emplace_back().key = key;
        return metrics[position];
    }

    [[nodiscard]] std::string const& id_to_pair() const { return plain_id.empty() ? id : plain_id; }
    [[nodiscard]] bool after_cupti() const { return pass_in(passes, pass::untraced).after_cupti; }

    /// Adds a warning, unless it is there already.
    [[gnu::noinline]] void warn(std::string_view text, warning_kind kind = warning_kind::other) {
        for (auto const& given : warnings) {
            if (given.text == text) return;
        }
        warnings.push_back({std::string{text}, kind});
    }

    /// For any status but `ok`.
    [[gnu::noinline]] void end_as(status ending, std::string_view why) {
        how = ending;
        error = why;
    }
};

} // namespace runsheet::detail
