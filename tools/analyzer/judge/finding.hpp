#pragma once
// One line of a comparison, and the flags that govern it.
#include "judge/evidence.hpp"

#include <runsheet/results/result.hpp>

#include <boost/describe/enum.hpp>
#include <boost/describe/enum_to_string.hpp>

#include <cmath>
#include <optional>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// What a comparison concludes for one key of one experiment.
BOOST_DEFINE_ENUM_CLASS(verdict, regression, newly_failing, improvement, changed, unchanged, unsure,
                        not_comparable, missing, added, fixed, still_failing, skipped)

inline std::string verdict_name(verdict of) {
    return of == verdict::added ? "new" : boost::describe::enum_to_string(of, "");
}

/// For a verdict that `zero_is_worst` decided.
inline constexpr char const* zero_note = "zero means that this work was not done";

/// The keys, or patterns of them, that `--higher-is-better` and `--lower-is-better` name.
struct given_directions {
    std::vector<std::string> higher{};
    std::vector<std::string> lower{};
};

/// What the flags of a comparison say. Sizes are shares, so 0.03 is 3%.
struct gate_options {
    double min_change = 0.03;
    double min_count_change = 0.002; ///< Of a count that repeats closely.
    double assumed_noise = 0.10;     ///< Between processes, where a side has only one.
    double risk = 0.05;              ///< Of any false alarm in the whole comparison.
    std::vector<std::string> keys{};
    std::vector<std::string> ignored_keys{};
    given_directions directions{};
    bool across_gpus = false;
    bool all_runs = false;
    bool strict = false;
};

/// Bounds on the logarithm of a ratio.
struct interval {
    double low = 0;
    double high = 0;
};

/// What a comparison says of one key of one experiment, or of the whole experiment.
struct finding {
    std::string id;
    verdict outcome = verdict::unsure;
    std::string note{};
    std::string key{};
    std::string unit{};
    std::optional<double> old_value{};
    std::optional<double> new_value{};

    std::string stored_key{}; ///< That `key` is, or is the first call or the iteration of.
    std::string labelled{};   ///< The labelled values that it is one of.
    bool is_per_iteration = false;
    std::optional<direction> better{};
    bool direction_is_guessed = false;
    std::optional<verdict> forced_move{}; ///< What any move is, because `zero_is_worst`.
    bool is_count = false;
    bool is_counted_apart = false;
    bool repeats_closely = false; ///< It is a count with a threshold of its own.
    bool is_device_time = false;
    bool follows_cpu_speed = false;
    bool was_disturbed = false; ///< In every sample of a side, which leaves no figure.

    std::optional<evidence> measured{}; ///< Empty for a count that is compared exactly.
    double resolution = 0;              ///< A smaller difference may be only rounding.
    std::string why_unsure{};           ///< A reason not to call it unchanged.
    std::string causes{};               ///< What differs within it, to be shown if it moved.
    std::string causes_of_mean{};       ///< In place of those, if the mean decides.
    std::string advice{};               ///< How to get those, where there are none.

    std::optional<interval> bounds{};
    std::optional<double> visible{}; ///< The smallest slowdown that would have counted, as a share.

    void add_note(std::string const& text) {
        if (!text.empty()) (note += note.empty() ? "" : "; ") += text;
    }
};

inline bool has_moved(finding const& row) {
    return row.outcome == verdict::regression || row.outcome == verdict::improvement ||
           row.outcome == verdict::changed;
}

inline bool was_judged(finding const& row) {
    return has_moved(row) || row.outcome == verdict::unchanged || row.outcome == verdict::unsure;
}

inline std::string percent(double share) { return json_of(std::round(share * 1e6) / 1e4) + '%'; }

/// To two or three digits, for a share that was measured.
inline std::string rough_percent(double share) {
    double const steps = std::abs(share) < 0.1 ? 1000 : 100;
    return percent(std::round(share * steps) / steps + 0.0); // Never -0.
}

} // namespace runsheet::detail::analyzer
