#pragma once
// Runs runsheet-torch in a scratch folder, with the build's Python active and a cache of its own.
#include "support/support.hpp"

#include <cstdlib>

namespace test {

struct torch_user {
    scratch folder;

    [[nodiscard]] finished runsheet_torch(strings arguments, strings environment = {}) const {
        arguments.insert(arguments.begin(), RUNSHEET_TORCH);
        environment.insert(environment.begin(),
                           {"PATH=" + std::filesystem::path{PYTHON}.parent_path().string() + ':' +
                                std::getenv("PATH"),
                            "TORCHINDUCTOR_CACHE_DIR=" + folder / "cache",
                            "TORCHINDUCTOR_COMPILE_THREADS=1", "PYTHONDONTWRITEBYTECODE=1"});
        return run(arguments, folder.path(), environment);
    }

    [[nodiscard]] std::vector<json> table(std::string const& name) const {
        return read_rows(folder / ("output/" + name + ".jsonl"));
    }
};

} // namespace test
