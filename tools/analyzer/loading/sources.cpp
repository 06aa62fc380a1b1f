#include "loading/sources.hpp"

#include <runsheet/metrics/operators.hpp>
#include <runsheet/posix/file.hpp>

#include <filesystem>
#include <set>
#include <stdexcept>

namespace runsheet::detail::analyzer {
namespace {

/// Leaves out hidden files, artifacts and a run's own operator traces. `visited` ends a circle of
/// links.
void add_files_below(std::filesystem::path const& folder, std::set<std::string>& files,
                     std::set<std::filesystem::path>& visited) {
    namespace fs = std::filesystem;
    std::error_code error;
    if (!visited.insert(fs::canonical(folder, error)).second && !error) return;
    for (fs::directory_iterator at{folder, error}; !error && at != fs::end(at);
         at.increment(error)) {
        std::string const name = at->path().filename();
        if (name.starts_with('.') || is_artifact_name(name) ||
            (name.ends_with(operator_trace_suffix) && folder.filename() == "traces"))
            continue;
        std::error_code unreadable;
        if (at->is_directory(unreadable)) add_files_below(at->path(), files, visited);
        if (at->is_regular_file(unreadable)) files.insert(at->path());
    }
    if (error) throw_errno("read", folder.string(), error.value());
}

} // namespace

std::vector<source> sources_of(std::vector<std::string> const& paths) {
    namespace fs = std::filesystem;
    std::vector<source> sources;
    for (auto const& path : paths) {
        std::error_code error;
        if (path == "-" || !fs::is_directory(path, error)) {
            sources.push_back({path});
            continue;
        }
        std::set<std::string> files;
        std::set<fs::path> visited;
        add_files_below(path, files, visited);
        if (files.empty()) throw std::invalid_argument{"the folder " + path + " has no files"};
        for (auto const& file : files) sources.push_back({file, path});
    }
    return sources;
}

std::uintmax_t size_of(std::vector<source> const& sources) {
    std::uintmax_t total = 0;
    for (auto const& origin : sources) {
        std::error_code unknown;
        total += std::filesystem::file_size(origin.path, unknown);
        if (unknown) return 0;
    }
    return total;
}

} // namespace runsheet::detail::analyzer
