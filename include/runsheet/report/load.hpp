#pragma once
// Reads files, folders and standard input, and shows how far it is.
#include <runsheet/format/table.hpp>
#include <runsheet/harness/console.hpp>
#include <runsheet/record/file.hpp>
#include <runsheet/report/source_reader.hpp>
#include <runsheet/report/status_line.hpp>
#include <runsheet/report/text.hpp>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <unistd.h>
#include <utility>
#include <vector>

namespace runsheet::detail::report {

struct source {
    std::string path;     ///< `-` is standard input.
    std::string folder{}; ///< The argument that it was found under, if it was not named itself.
};

/// 32 hex digits and `.txt`. A folder's name would not do: CI systems call theirs `artifacts` too.
inline bool is_artifact_name(std::string_view name) {
    return name.find_first_not_of("0123456789abcdef") == 32 && name.substr(32) == ".txt";
}

/// A folder stands for the files below it, but for hidden ones and artifacts.
inline std::vector<source> sources_of(std::vector<std::string> const& paths) {
    namespace fs = std::filesystem;
    std::vector<source> sources;
    for (auto const& path : paths) {
        std::error_code error;
        if (path == "-" || !fs::is_directory(path, error)) {
            sources.push_back({path});
            continue;
        }
        std::set<std::string> files;
        std::string current = path;
        for (fs::recursive_directory_iterator at{path, error}; !error && at != fs::end(at);
             at.increment(error)) {
            current = at->path();
            std::string const name = at->path().filename();
            std::error_code unreadable;
            if (name.starts_with('.') || is_artifact_name(name)) {
                at.disable_recursion_pending();
            } else if (at->is_regular_file(unreadable)) {
                files.insert(current);
            }
        }
        if (error) throw_errno("read", current, error.value());
        if (files.empty()) throw std::invalid_argument{"the folder " + path + " has no files"};
        for (auto const& file : files) sources.push_back({file, path});
    }
    return sources;
}

struct consumer {
    std::function<void(result)> on_result;
    std::function<void(event, source const&)> on_event = [](event const&, source const&) {};
};

/// 0 where it is not known.
inline std::uintmax_t size_of(std::vector<source> const& sources) {
    std::uintmax_t total = 0;
    for (auto const& each : sources) {
        std::error_code unknown;
        total += std::filesystem::file_size(each.path, unknown);
        if (unknown) return 0;
    }
    return total;
}

/// A result that comes twice is passed on once. Throws unless each path gives something.
inline void load(std::vector<std::string> const& paths, consumer const& into) {
    auto const sources = sources_of(paths);
    auto const total = static_cast<double>(size_of(sources));
    double done = 0;
    status_line progress;
    auto const warn = [&](std::string const& text) {
        progress.clear();
        remark(text);
    };
    std::map<std::string, double> seen;
    std::set<std::string> fruitful;
    std::vector<std::string> left_out;
    for (auto const& each : sources) {
        receiver const out{[&](result made) {
                               double const sum = made.checksum();
                               auto const [first, fresh] = seen.emplace(made.identity(), sum);
                               if (fresh) return into.on_result(std::move(made));
                               if (std::abs(first->second - sum) > 1e-9 * std::abs(sum)) {
                                   warn(each.path + " has other numbers for " + made.id +
                                        " of run " + made.run +
                                        " than were read before; the first stand");
                               }
                           },
                           [&](event made) { into.on_event(std::move(made), each); }, warn};
        bool const piped = each.path == "-";
        source_reader reader{piped ? "standard input" : each.path, out};
        auto const feed = [&](std::string_view block) {
            reader.feed(block);
            done += static_cast<double>(block.size());
            if (!progress.due()) return;
            progress.show("read " + scaled(done, "bytes") +
                          (total >= done ? " of " + scaled(total, "bytes") : ""));
        };
        try {
            piped ? read_blocks(STDIN_FILENO, "standard input", feed)
                  : read_blocks(each.path, feed);
            reader.finish();
            fruitful.insert(each.folder);
        } catch (refused_input const&) {
            if (each.folder.empty() || reader.recognised()) throw;
            std::error_code unknown;
            if (!each.path.ends_with(".html") &&
                std::filesystem::file_size(each.path, unknown) != 0)
                left_out.push_back(each.path);
        }
    }
    if (!left_out.empty()) warn("left out, as of no known format: " + first_few(left_out));
    for (auto const& each : sources) {
        if (fruitful.contains(each.folder)) continue;
        throw std::invalid_argument{"the folder " + each.folder + " has no file of a known format"};
    }
}

} // namespace runsheet::detail::report
