#pragma once
// The formats in which a JSON object holds whole results. The others have readers with a state.
#include "importers/google.hpp"
#include "importers/hyperfine.hpp"
#include "importers/nvbench.hpp"
#include "importers/pytest_benchmark.hpp"
#include "importers/runsheet.hpp"
#include "importers/xla.hpp"

#include <array>
#include <string_view>

namespace runsheet::detail::analyzer {

/// Reads one tool's records.
struct importer {
    std::string_view format;
    /// False if the object is not of this format.
    bool (*read)(json_node const& object, receiver const& out);
};

inline constexpr std::array importers{importer{"runsheet", import_runsheet},
                                      importer{"PyTorch/XLA", import_xla},
                                      importer{"Google Benchmark JSON", import_google},
                                      importer{"nvbench JSON", import_nvbench},
                                      importer{"pytest-benchmark JSON", import_pytest_benchmark},
                                      importer{"hyperfine JSON", import_hyperfine}};

} // namespace runsheet::detail::analyzer
