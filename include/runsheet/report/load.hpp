#pragma once
// Reads files, folders and standard input, and shows how far it is.
#include <runsheet/format/table.hpp>
#include <runsheet/harness/console.hpp>
#include <runsheet/record/file.hpp>
#include <runsheet/record/sha256.hpp>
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

/// Leaves out hidden files, artifacts and timelines. `visited` ends a circle of links.
inline void add_files_below(std::filesystem::path const& folder, std::set<std::string>& files,
                            std::set<std::filesystem::path>& visited) {
    namespace fs = std::filesystem;
    std::error_code error;
    if (!visited.insert(fs::canonical(folder, error)).second && !error) return;
    for (fs::directory_iterator at{folder, error}; !error && at != fs::end(at);
         at.increment(error)) {
        std::string const name = at->path().filename();
        if (name.starts_with('.') || is_artifact_name(name) || name.ends_with(".trace.json"))
            continue;
        std::error_code unreadable;
        if (at->is_directory(unreadable)) add_files_below(at->path(), files, visited);
        if (at->is_regular_file(unreadable)) files.insert(at->path());
    }
    if (error) throw_errno("read", folder.string(), error.value());
}

/// A folder stands for the files below it.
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
        std::set<fs::path> visited;
        add_files_below(path, files, visited);
        if (files.empty()) throw std::invalid_argument{"the folder " + path + " has no files"};
        for (auto const& file : files) sources.push_back({file, path});
    }
    return sources;
}

struct consumer {
    std::function<void(result)> on_result;
    std::function<void(event, source const&)> on_event;
    bool names_events = true; ///< False passes copies on too, which is much less work.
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

inline std::string short_digest(std::string const& text) {
    return sha256{}.add(text).hex().substr(0, 32);
}

/// Equal events in one file are separate events. In two files they are copies.
class event_copies {
public:
    void begin_file() { repeats_.clear(); }

    /// Gives `each` its identity.
    bool is_fresh(event& each) {
        entries sorted = each.values;
        std::ranges::sort(sorted, {}, &entry::name);
        for (auto& one : sorted) {
            if (std::holds_alternative<double>(one.value))
                one.value = whole_cell(number_of(one.value));
        }
        each.identity = short_digest(json_of(each.table) + entries_json(sorted).text());
        if (auto const earlier = repeats_[each.identity]++; earlier != 0)
            each.identity += '/' + std::to_string(earlier);
        return seen_.insert(each.identity).second;
    }

private:
    std::map<std::string, std::size_t> repeats_;
    std::set<std::string> seen_;
};

/// What comes twice is passed on once. Throws unless each path gives something.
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
    event_copies events;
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
                           [&](event made) {
                               if (!into.names_events || events.is_fresh(made))
                                   into.on_event(std::move(made), each);
                           },
                           warn};
        events.begin_file();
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
