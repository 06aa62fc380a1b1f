#pragma once
// All the findings for one experiment, from the runs of its two sides.
#include "judge/finding.hpp"
#include "judge/pairing.hpp"

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// Whether the n-th runs of the two sides were taken back to back, which cancels drift.
enum class taken : std::uint8_t { apart, in_turns };

class hearing {
public:
    std::vector<finding> findings;

    /// The runs are oldest first, and must outlive this. They share their traits.
    hearing(result_pair const& named, std::vector<result*> const& before,
            std::vector<result*> const& after, gate_options const& options,
            taken how = taken::apart);

    /// How many of its findings noise could make a false alarm.
    [[nodiscard]] std::size_t tests() const;

    /// Gives each finding its verdict, with that risk of a false alarm for each.
    void decide_all(double risk);

    /// A pair for each run that its findings rest on.
    [[nodiscard]] std::vector<result_pair> pairs() const;

private:
    void examine_figures(std::vector<result*> const& before, std::vector<result*> const& after,
                         taken how);

    result_pair pair_; ///< The results that stand for the sides.
    result_list good_before_, good_after_;
    gate_options const* options_;
    std::set<std::string>
        outvoted_; ///< The figures in which the latest run is worse than the rest.
};

} // namespace runsheet::detail::analyzer
