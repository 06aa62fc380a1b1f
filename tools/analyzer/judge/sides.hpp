#pragma once
// The results on one side of a comparison, and which of its runs speak for an experiment.
#include "judge/finding.hpp"
#include "loading/result_store.hpp"
#include "model/runs.hpp"

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer {

/// The old results or the new ones.
class side {
public:
    result_store* source;
    result_list all; ///< Oldest first.
    result_list latest;
    bool is_picked = false; ///< All its runs count, whatever code they are of.

    side(result_store& from, result_list const& results);

    /// The runs that measured the same as one of the `latest`, with their metrics. None for null.
    [[nodiscard]] std::vector<result*> runs_like(result const* newest,
                                                 gate_options const& options) const;

private:
    std::map<std::string, result_list> by_setting_;
};

/// Such as `run a` or `runs c, b, a and 7 more`.
std::string run_names(result_list const& of);

} // namespace runsheet::detail::analyzer
