#pragma once
// The records of PyTorch's benchmark database, `oss_ci_benchmark_v3`. Each has one figure.
#include "importers/pytorch/model_run.hpp"
#include "input/json_node.hpp"

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace runsheet::detail::analyzer::pytorch {

/// Gathers a file's records, in whatever order they come, into a run for each model.
class record_importer {
public:
    explicit record_importer(std::string path) : path_{std::move(path)} {}

    /// False if it is no such record. One whose value is a text is dropped, unless it is a status.
    bool add(json_node const& record);

    std::vector<model_run> take() { return std::exchange(runs_, {}); }

private:
    std::string path_;
    std::vector<model_run> runs_;
    std::map<std::string, std::size_t> latest_; ///< By all that a record says of its model.
};

} // namespace runsheet::detail::analyzer::pytorch
