#pragma once
// One run of one model, which is a row of a CSV or several records, and the result that it gives.
#include "importers/pytorch/figures.hpp"
#include "importers/pytorch/settings.hpp"
#include "model/result.hpp"

#include <optional>
#include <string>
#include <vector>

namespace runsheet::detail::analyzer::pytorch {

/// A column of a row, or the `metric` of a record.
struct reading {
    std::string name;
    std::vector<double> values{}; ///< Of one process, in PyTorch's unit.
    std::string text{};           ///< What stood in place of a number.
    std::optional<metric> ours{}; ///< The key that our export wrote it for.
};

struct model_run {
    /// With what the file says outright. It has an id only if our export wrote it, and any axes
    /// follow those of the settings.
    result known{.from = tool::pytorch};
    settings how{};
    std::optional<double> batch_size{};
    /// Whether its names are those of `benchmarks/dynamo`. No other's units are known.
    bool is_dynamo = true;
    given cache = given::nothing;
    double iterations = 1; ///< In each latency.
    std::string accuracy{};
    std::vector<reading> readings{};
};

/// Delivers what one file holds. The script appends to its files, so a model that comes again is of
/// a later run.
void deliver_file(std::vector<model_run> all, std::string const& path, receiver const& out);

} // namespace runsheet::detail::analyzer::pytorch
