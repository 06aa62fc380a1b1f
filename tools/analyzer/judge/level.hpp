#pragma once
// What one run, or one side of a comparison, measured of one figure.
#include "model/figure.hpp"

#include <runsheet/results/draws.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer {

/// Why there are no draws. A `partial` figure is only a lower bound.
enum class lack : std::uint8_t { absent, null, partial, disturbed };

/// Another tool's wait for a CPU is only a guess. This is that guess, as a share, and two means
/// that are free of it: those of the CPU time, and of the wall time as it was measured.
struct guessed_wait {
    double share = 0;
    double cpu_time = 0;
    double wall_time = 0;
};

struct level {
    metric const* key = nullptr; ///< What it is read from. Null if no run has that.
    figure_part part = figure_part::samples;
    bool is_sum = false; ///< Of a counter.
    bool is_count = false;
    bool is_all_zero = false; ///< In its samples and its first call.
    lack how = lack::absent;
    std::string cache{}; ///< The state of a cache that decides it. Empty if none does.
    draws each{};

    /// Of all the samples or first calls behind the draws.
    double least = std::numeric_limits<double>::infinity();
    double most = -std::numeric_limits<double>::infinity();
    std::size_t values = 0;
    /// Those samples, where the n-th of any two runs did the same work. Only of a single run.
    std::vector<double> in_order{};
    guessed_wait guess{};
    double negligible = 0; ///< A smaller difference means nothing.

    std::size_t runs = 0; ///< That have the key, as against the next, that have no figure for it.
    std::size_t lost = 0;
    std::string why{};

    [[nodiscard]] std::optional<double> value() const {
        return each.empty() ? std::nullopt : std::optional{middle_of(values_of(each))};
    }

    /// It is no time, nor anything else that the machine decides.
    [[nodiscard]] bool can_repeat() const;

    /// Whether the code gives the same value every time.
    [[nodiscard]] bool is_steady() const;
};

level level_of(result const& of, std::string const& name);

/// Makes one draw of a run that took that turn.
void make_one_draw(level& of, std::int64_t turn);

/// For two runs whose samples are of the same `kinds`, as a trace's steps can be. Each draw is then
/// of the samples that both measured, and only the scatter within a kind is noise.
void weigh_by_kind(level& before, level& after, std::vector<std::size_t> const& kinds);

/// Each side's runs as one level, oldest first.
std::pair<level, level> join_runs(std::vector<level> before, std::vector<level> after);

} // namespace runsheet::detail::analyzer
