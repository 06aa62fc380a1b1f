#pragma once
// One line of a comparison, and the flags that govern it.
#include "judge/level.hpp"
#include "output/print_answer.hpp"

#include <runsheet/judge/judge.hpp>
#include <runsheet/results/result.hpp>
#include <runsheet/terminal/scaled.hpp>

#include <boost/describe/enum.hpp>
#include <boost/describe/enum_to_string.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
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

/// The keys, or patterns of them, that `--higher-is-better` and `--lower-is-better` name.
struct given_directions {
    std::vector<std::string> higher{};
    std::vector<std::string> lower{};
};

/// What the flags of a comparison say. Sizes are shares, so 0.03 is 3%.
struct gate_options {
    double min_change = 0.03;
    double min_count_change = 0.002;       ///< Of a count that repeats closely.
    std::optional<double> assumed_noise{}; ///< Between processes. By default it follows the key.
    double risk = 0.05;                    ///< Of any false alarm in the whole comparison.
    std::vector<std::string> keys{};
    std::vector<std::string> ignored_keys{};
    given_directions directions{};
    bool across_machines = false;
    bool all_runs = false;
    bool latest_only = false;
    bool strict = false;
    output_format format = output_format::jsonl;
    std::vector<std::string> command{}; ///< As it was typed, from the word after `runsheet`.
};

/// Why a figure is judged. A `main` one is a time or was asked for, and must not be lost. A schema
/// has `declared` the others. A `backstop` is the time behind a gate on instructions.
enum class role : std::uint8_t { main, declared, backstop };

/// What the judge is to be asked.
struct question {
    draws before;
    draws after;
    judging_rules rules;
    double most_wait = 1; ///< With a greater share of waiting in it, the worse side proves nothing.
    std::array<guessed_wait, 2> guesses{}; ///< Of the old side and the new.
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

    role matters_as = role::main;
    std::string asked_as{}; ///< What `--key` called it.
    std::string labelled{}; ///< The labelled values that it is one of.
    bool is_per_iteration = false;
    std::optional<direction> better{};
    bool direction_is_guessed = false;
    std::optional<verdict> forced_move{}; ///< What any move is, because `zero_is_worst`.
    bool is_count = false;
    bool is_counted_apart = false;
    bool is_exact = false; ///< It has one value on each side, so it has no noise and no interval.

    bool lacks_runs = false; ///< It is null in some.

    std::optional<question> open{}; ///< Until it is decided.
    std::optional<judgement> judged{};
    double calls = 0; ///< That a process made, on the side that made fewer. 0 if not known.
    /// It is undecided or not comparable, in a way that may hide a large regression.
    bool is_worrying = false;
    bool is_of_layout = false; ///< It moved, but the code behind it has only changed its place.
    std::string advice{};      ///< How to learn what moved within it.

    void add_note(std::string const& text) {
        if (!text.empty()) (note += note.empty() ? "" : "; ") += text;
    }
};

inline bool has_moved(finding const& row) {
    return row.outcome == verdict::regression || row.outcome == verdict::improvement ||
           row.outcome == verdict::changed;
}

inline bool has_regressed(finding const& row) {
    return row.outcome == verdict::regression || row.outcome == verdict::newly_failing;
}

inline std::optional<double> ratio_of(finding const& row) {
    if (!row.judged || !(row.old_value > 0) || !(row.new_value >= 0)) return std::nullopt;
    return *row.new_value / *row.old_value;
}

/// Of the logarithm of the ratio. Empty where that has none.
inline std::optional<change_range> bounds_of(finding const& row) {
    if (!row.judged || row.is_exact || !row.judged->middle.scale.is_ratio ||
        row.judged->why == doubt::rounding ||
        row.judged->bounds.high - row.judged->bounds.low > 100)
        return std::nullopt;
    return row.judged->bounds;
}

inline std::string percent(double share) { return json_of(std::round(share * 1e6) / 1e4) + '%'; }

/// To two or three digits, for a share that was measured.
inline std::string rough_percent(double share) {
    double const steps = std::abs(share) < 0.1 ? 1000 : 100;
    return percent(std::round(share * steps) / steps + 0.0); // Never -0.
}

/// Such as `+9%`, `-0.52%` or `-99.9%`: with the digits that show it, and what is left.
inline std::string change_text(double ratio) {
    double const change = 100 * (ratio - 1);
    if (change == 0) return "0%";
    double const smallest = ratio == 0 ? 100 : std::min(std::abs(change), 1000 * ratio);
    int const decimals = std::clamp(1 - static_cast<int>(std::floor(std::log10(smallest))), 0, 12);
    std::string text = with_decimals(change, decimals);
    if (decimals > 0) text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) text.pop_back();
    return (change > 0 ? "+" : "") + text + '%';
}

} // namespace runsheet::detail::analyzer
